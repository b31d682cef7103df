package io.delaywheel.internal.jdbc;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.ToLongFunction;

/** Cuts lists into pieces of a size that one statement can carry. */
public final class Chunks {

    private Chunks() {}

    public static <T> List<List<T>> of(List<T> all, int count) {
        return of(all, count, Long.MAX_VALUE, item -> 0);
    }

    /** Rows of statement arguments, bounded in count and in the bytes of their binary values. */
    static List<List<Object[]>> ofRows(List<Object[]> rows, int count, long bytes) {
        return of(rows, count, bytes, row -> {
            long sum = 0;
            for (Object value : row) {
                sum += value instanceof byte[] binary ? binary.length : 0;
            }
            return sum;
        });
    }

    private static <T> List<List<T>> of(List<T> all, int count, long weight, ToLongFunction<T> weigher) {
        List<List<T>> chunks = new ArrayList<>();
        int start = 0;
        long sum = 0;
        for (int i = 0; i < all.size(); i++) {
            long next = weigher.applyAsLong(all.get(i));
            if (i > start && (i - start == count || sum + next > weight)) {
                chunks.add(all.subList(start, i));
                start = i;
                sum = 0;
            }
            sum += next;
        }
        if (start < all.size()) {
            chunks.add(all.subList(start, all.size()));
        }
        return chunks;
    }

    /** {@code part} repeated with a separator, such as {@code ?, ?, ?}. */
    public static String repeat(String part, String separator, int times) {
        return String.join(separator, Collections.nCopies(times, part));
    }

    public static Object[] flatten(List<Object[]> rows) {
        List<Object> all = new ArrayList<>(rows.isEmpty() ? 0 : rows.size() * rows.get(0).length);
        rows.forEach(row -> Collections.addAll(all, row));
        return all.toArray();
    }
}
