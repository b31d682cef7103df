package io.delaywheel.internal.admin;

import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.tables.Pointers;
import io.delaywheel.internal.wheel.Level;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table whose index starts with the destination, divided so that neither many destinations nor many rows are dear.
 * A range of small destinations is read whole, in one statement. A large destination stands alone, and its reader
 * probes or samples it.
 *
 * <p>Say that large means over 100 rows, and that destinations 1 to 900 have a row each, apart from 500 with a million.
 * A step of 100 rows along the index gives the range up to 100. The next is longer and ends within 500, which gives the
 * range up to 499. The third starts at 500, is still there after 100 rows, and leaps over the rest of it.
 *
 * <p>Only the table itself is read, so a destination that has nothing in it costs nothing, and one whose topic is lost
 * is found like any other.
 */
record DestinationRanges(List<Range> ranges, List<Long> large) {

    /** For a table that is known to hold little. */
    static final DestinationRanges WHOLE =
            new DestinationRanges(List.of(new Range(Long.MIN_VALUE, Long.MAX_VALUE)), List.of());

    private static final int GROWTH = 8;

    /** The longest step, in multiples of what makes a destination large. */
    private static final int LONGEST_STEP = 32;

    /** The destinations with the ids from {@code first} to {@code last}. */
    record Range(long first, long last) {}

    /** The destinations at the start of a step, as far in as a large one would reach, and at its end. */
    private record Step(
            @Nullable Long start,
            @Nullable Long early,
            @Nullable Long end) {}

    /** The finest level, under the alias {@code p}. */
    static String finestTable(Session session) {
        return session.dialect().byPrimaryKey(Pointers.table(Level.SECONDS).name(), "p");
    }

    static DestinationRanges ofFinest(Session session, int largeRows) {
        return of(session, finestTable(session), largeRows);
    }

    /** @param table a table under the alias {@code p} */
    static DestinationRanges of(Session session, String table, int largeRows) {
        String at = "(SELECT p.destination FROM " + table
                + " WHERE p.destination >= ? ORDER BY p.destination LIMIT 1 OFFSET ?)";
        String sql = "SELECT " + at + ", " + at + ", " + at;
        List<Range> ranges = new ArrayList<>();
        List<Long> large = new ArrayList<>();
        long from = Long.MIN_VALUE;
        int rows = largeRows;
        while (true) {
            Step step = session.first(
                            sql,
                            row -> new Step(row.nextLongOrNull(), row.nextLongOrNull(), row.nextLongOrNull()),
                            from,
                            0,
                            from,
                            largeRows,
                            from,
                            rows)
                    .orElseThrow();
            Long start = step.start();
            Long end = step.end();
            if (start == null) {
                break;
            }
            if (start.equals(step.early()) || (end != null && end <= start)) {
                large.add(start);
                if (start == Long.MAX_VALUE) {
                    break;
                }
                from = start + 1;
                rows = largeRows;
            } else if (end == null) {
                ranges.add(new Range(from, Long.MAX_VALUE));
                break;
            } else {
                ranges.add(new Range(from, end - 1));
                from = end;
                rows = Math.min(rows * GROWTH, largeRows * LONGEST_STEP);
            }
        }
        return new DestinationRanges(ranges, large);
    }
}
