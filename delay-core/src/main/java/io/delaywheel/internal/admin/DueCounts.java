package io.delaywheel.internal.admin;

import static java.util.Objects.requireNonNull;

import io.delaywheel.Destination;
import io.delaywheel.Inspection.Accuracy;
import io.delaywheel.Inspection.Count;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.tables.Topics;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Counts the messages that are due in a period, by destination, on all levels and within a budget of rows. */
final class DueCounts {

    private static final int MOST_NOTES = 50_000;

    private final Session session;
    private final int shards;
    private final Thresholds thresholds;
    private final long fromMs;
    private final long beforeMs;
    private final Map<Long, Long> counts = new HashMap<>();
    private final Map<Long, Topics.Topic> topics = new HashMap<>();
    private final Map<Long, Accuracy> sampled = new HashMap<>();
    private Accuracy ofAll = Accuracy.EXACT;

    private record Cell(int shard, long destination, long count) {}

    DueCounts(Session session, int shards, Thresholds thresholds, long fromMs, long beforeMs) {
        this.session = session;
        this.shards = shards;
        this.thresholds = thresholds;
        this.fromMs = fromMs;
        this.beforeMs = beforeMs;
    }

    Map<Destination, Count> read() {
        DueIndex.COARSE.forEach(this::addCoarse);
        addFinest();
        subtractStale();
        counts.values().removeIf(count -> count <= 0);
        topics.putAll(Topics.read(
                session,
                counts.keySet().stream().filter(id -> !topics.containsKey(id)).toList()));
        Map<Destination, Count> byTopic = new HashMap<>();
        counts.forEach((id, count) -> byTopic.put(
                requireNonNull(topics.get(id)).to(),
                new Count(count, Collections.max(List.of(ofAll, sampled.getOrDefault(id, Accuracy.EXACT))))));
        return byTopic;
    }

    /** These levels have no index by destination, so what a cut leaves out may be anybody's. */
    private void addCoarse(DueIndex index) {
        int perShard = Math.max(1, thresholds.budget() / shards);
        String rows = index.select(session.dialect(), "p.shard, p.destination", "p.due >= ? AND p.due < ?");
        Map<Integer, Long> read = new HashMap<>();
        for (Cell cell : index.query(
                session,
                "SELECT x.shard, x.destination, COUNT(*) FROM (" + rows + ") x GROUP BY x.shard, x.destination",
                DueIndex.allShards(shards),
                List.of(),
                List.of(fromMs, beforeMs, perShard),
                row -> new Cell(row.nextInt(), row.nextLong(), row.nextLong()))) {
            counts.merge(cell.destination(), cell.count(), Long::sum);
            if (read.merge(cell.shard(), cell.count(), Long::sum) == perShard) {
                ofAll = Accuracy.AT_LEAST;
            }
        }
    }

    private void addFinest() {
        DestinationRanges finest = DestinationRanges.ofFinest(session, thresholds.largeRows());
        for (DestinationRanges.Range range : finest.ranges()) {
            DestinationStatuses.countByTopic(
                            session,
                            DestinationRanges.finestTable(session),
                            range,
                            "AND p.due >= ? AND p.due < ?",
                            fromMs,
                            beforeMs)
                    .forEach((topic, count) -> {
                        topics.put(topic.id(), topic);
                        counts.merge(topic.id(), count, Long::sum);
                    });
        }
        for (long id : finest.large()) {
            DueHistogram histogram = new DueHistogram(session, shards, fromMs, beforeMs - fromMs, 1);
            histogram.add(
                    DueIndex.finest(id), thresholds.budget() / 2, finest.large().size());
            counts.merge(id, histogram.counts().get(0), Long::sum);
            sampled.put(id, histogram.accuracy());
        }
    }

    /** The notes on stale pointers are few, unless no instance delivers and so none sweeps. */
    private void subtractStale() {
        List<long[]> notes = session.query(
                """
                SELECT x.destination, SUM(CASE WHEN x.due >= ? AND x.due < ? THEN 1 ELSE 0 END), COUNT(*)
                FROM (SELECT destination, due FROM delay_stale_pointer LIMIT ?) x GROUP BY x.destination""", row -> new long[] {row.nextLong(), row.nextLong(), row.nextLong()}, fromMs, beforeMs, MOST_NOTES);
        notes.forEach(note -> counts.merge(note[0], -note[1], Long::sum));
        if (notes.stream().mapToLong(note -> note[2]).sum() == MOST_NOTES) {
            ofAll = Accuracy.ESTIMATED;
        }
    }
}
