package io.delaywheel.internal.admin;

import io.delaywheel.Inspection.Accuracy;
import io.delaywheel.internal.admin.DestinationRanges.Range;
import io.delaywheel.internal.jdbc.Session;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Counts pointers by due time within a budget of rows.
 *
 * <p>A glance at every shard settles those that hold little. The others are read whole while the budget lasts, and the
 * rest of them are taken to be like the ones that were read. So one busy key is counted, and an even load is sampled.
 */
final class DueHistogram {

    private static final int LEAST_GLANCE = 8;

    private final Session session;
    private final int shards;
    private final long fromMs;
    private final long widthMs;
    private final long[] counts;
    private long earliestMs;
    private Accuracy accuracy = Accuracy.EXACT;

    private record Cell(int shard, long startMs, long count) {}

    DueHistogram(Session session, int shards, long fromMs, long widthMs, int bars) {
        this.session = session;
        this.shards = shards;
        this.fromMs = fromMs;
        this.widthMs = widthMs;
        this.counts = new long[bars];
        this.earliestMs = fromMs;
    }

    /** Leaves out what is due before a time, without moving the bars. */
    DueHistogram notBefore(long timeMs) {
        earliestMs = Math.max(fromMs, timeMs);
        return this;
    }

    /** @param sharers how many indexes share the budget, this one included */
    void add(DueIndex index, int budget, int sharers) {
        int rowsLeft = Math.max(budget / sharers, 2 * LEAST_GLANCE);
        int glance = Math.max(LEAST_GLANCE, rowsLeft / shards / 8);
        Map<Integer, long[]> busy = read(index, DueIndex.allShards(shards), glance);
        busy.values().stream().filter(bars -> sum(bars) < glance).forEach(this::count);
        busy.values().removeIf(bars -> sum(bars) < glance);

        long[] sample = new long[counts.length];
        int sampled = 0;
        List<Integer> unread = new ArrayList<>(
                busy.keySet().stream().limit(Math.max(1, shards / sharers)).toList());
        int mostTogether = shards;
        while (!unread.isEmpty()) {
            long typical = sampled == 0 ? rowsLeft : Math.max(1, sum(sample) / sampled);
            if (sampled > 0 && rowsLeft <= typical) {
                break;
            }
            // Shards are read together as far as each has room for twice the size of those before.
            int together = (int) Math.max(1, Math.min(rowsLeft / (2 * typical), Math.min(mostTogether, unread.size())));
            int limit = rowsLeft / together;
            List<Integer> some = List.copyOf(unread.subList(0, together));
            Map<Integer, long[]> byShard = read(index, some, limit);
            for (Integer shard : some) {
                long[] bars = byShard.getOrDefault(shard, new long[counts.length]);
                if (sum(bars) < limit) {
                    unread.remove(shard);
                    busy.remove(shard);
                    count(bars);
                    Arrays.setAll(sample, bar -> sample[bar] + bars[bar]);
                    sampled++;
                    rowsLeft -= (int) sum(bars);
                } else if (together > 1) {
                    mostTogether = together / 4;
                } else if (sampled > 0) {
                    unread.clear();
                } else {
                    // Nothing is known of the others but their glances, which keeps the result a true lower bound.
                    lower(Accuracy.AT_LEAST);
                    busy.put(shard, bars);
                    busy.values().forEach(this::count);
                    return;
                }
            }
        }
        if (!busy.isEmpty()) {
            lower(Accuracy.ESTIMATED);
            for (int bar = 0; bar < counts.length; bar++) {
                counts[bar] += sample[bar] * busy.size() / sampled;
            }
        }
    }

    /** Counts all that a range of small destinations has on the finest level. */
    void add(Range range) {
        String sql = """
                SELECT x.bar, COUNT(*) FROM (SELECT p.due - MOD(p.due - ?, ?) AS bar FROM %s
                    WHERE p.destination BETWEEN ? AND ? AND p.due >= ? AND p.due < ?) x
                GROUP BY x.bar""".formatted(DestinationRanges.finestTable(session));
        session.query(
                        sql,
                        row -> Map.entry(row.nextLong(), row.nextLong()),
                        fromMs,
                        widthMs,
                        range.first(),
                        range.last(),
                        earliestMs,
                        fromMs + widthMs * counts.length)
                .forEach(bar -> counts[(int) ((bar.getKey() - fromMs) / widthMs)] += bar.getValue());
    }

    List<Long> counts() {
        return Arrays.stream(counts).boxed().toList();
    }

    Accuracy accuracy() {
        return accuracy;
    }

    private Map<Integer, long[]> read(DueIndex index, List<Integer> some, int limit) {
        String rows = index.select(
                session.dialect(), "p.shard, p.due - MOD(p.due - ?, ?) AS bar", "p.due >= ? AND p.due < ?");
        Map<Integer, long[]> byShard = new TreeMap<>();
        for (Cell cell : index.query(
                session,
                "SELECT x.shard, x.bar, COUNT(*) FROM (" + rows + ") x GROUP BY x.shard, x.bar",
                some,
                List.of(fromMs, widthMs),
                List.of(earliestMs, fromMs + widthMs * counts.length, limit),
                row -> new Cell(row.nextInt(), row.nextLong(), row.nextLong()))) {
            long[] bars = byShard.computeIfAbsent(cell.shard(), shard -> new long[counts.length]);
            bars[(int) ((cell.startMs() - fromMs) / widthMs)] = cell.count();
        }
        return byShard;
    }

    private void count(long[] bars) {
        Arrays.setAll(counts, bar -> counts[bar] + bars[bar]);
    }

    private void lower(Accuracy to) {
        accuracy = to.compareTo(accuracy) > 0 ? to : accuracy;
    }

    private static long sum(long[] bars) {
        return Arrays.stream(bars).sum();
    }
}
