package io.delaywheel.internal.admin;

import io.delaywheel.Destination;
import io.delaywheel.Inspection;
import io.delaywheel.Limits;
import io.delaywheel.MessageQuery;
import io.delaywheel.Page;
import io.delaywheel.WheelStatus;
import io.delaywheel.internal.Checks;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.tables.Topics;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Checks an operator's input, and reads under the engine's guards, which keep every statement on its index. */
public final class JdbcInspection implements Inspection {

    private static final Instant LATEST_START = Instant.parse("9999-12-31T23:59:59Z");

    private final Store store;
    private final Supplier<@Nullable UUID> self;
    private final Thresholds thresholds;
    private final SnapshotWatch snapshots;

    /** @param self the id under which this instance owns shards, or null while it does not deliver */
    public JdbcInspection(Store store, Supplier<@Nullable UUID> self) {
        this(store, self, Thresholds.DEFAULTS);
    }

    JdbcInspection(Store store, Supplier<@Nullable UUID> self, Thresholds thresholds) {
        this.store = store;
        this.self = self;
        this.thresholds = thresholds;
        this.snapshots = new SnapshotWatch(store.database(), thresholds.deadRows());
    }

    @Override
    public WheelStatus status() {
        WheelStatus status = store.database()
                .guarded(session -> new StatusReader(session, store, thresholds.largeRows()).read(self.get()));
        return new WheelStatus(
                status.now(),
                status.levels(),
                status.parked(),
                status.destinations(),
                status.oldestUncascaded(),
                status.shards(),
                status.instances(),
                snapshots.read(status.now().toEpochMilli()),
                status.series());
    }

    @Override
    public Map<Destination, Count> overdue() {
        return store.database().guarded(session -> {
            long nowMs = store.clock().read(session);
            DestinationRanges finest = DestinationRanges.ofFinest(session, thresholds.largeRows());
            Map<Destination, Count> counts = new HashMap<>();
            for (DestinationRanges.Range range : finest.ranges()) {
                DestinationStatuses.countByTopic(
                                session, DestinationRanges.finestTable(session), range, "AND p.due < ?", nowMs)
                        .forEach((topic, count) -> counts.put(topic.to(), new Count(count, Accuracy.EXACT)));
            }
            for (Topics.Topic topic : Topics.read(session, finest.large()).values()) {
                DueHistogram histogram = new DueHistogram(session, store.shards(), 0, Math.max(1, nowMs), 1);
                histogram.add(
                        DueIndex.finest(topic.id()),
                        thresholds.budget() / 2,
                        finest.large().size());
                if (histogram.counts().get(0) > 0) {
                    counts.put(topic.to(), new Count(histogram.counts().get(0), histogram.accuracy()));
                }
            }
            return counts;
        });
    }

    @Override
    public Timeline timeline(Instant from, Duration width, int bars) {
        if (bars < 1 || bars > MAX_BARS || width.compareTo(Limits.MAX_DELAY) > 0 || width.toMillis() < 1) {
            throw new IllegalArgumentException("A timeline of " + bars + " bars of " + width + " cannot be drawn. Ask"
                    + " for 1 to " + MAX_BARS + " bars, each between 1 ms and 100 years wide.");
        }
        if (from.isBefore(Instant.EPOCH) || from.isAfter(LATEST_START)) {
            throw new IllegalArgumentException(
                    "The timeline starts at " + from + ". Give a start in the years 1970 to 9999.");
        }
        return store.database().guarded(session -> {
            DueHistogram histogram = new DueHistogram(
                            session, store.shards(), from.toEpochMilli(), width.toMillis(), bars)
                    .notBefore(store.clock().read(session));
            DueIndex.COARSE.forEach(index -> histogram.add(index, thresholds.budget(), 1));
            DestinationRanges finest = DestinationRanges.ofFinest(session, thresholds.largeRows());
            finest.ranges().forEach(histogram::add);
            finest.large()
                    .forEach(id -> histogram.add(
                            DueIndex.finest(id),
                            thresholds.budget(),
                            finest.large().size()));
            return new Timeline(from, width, histogram.counts(), histogram.accuracy());
        });
    }

    @Override
    public Page search(MessageQuery query, @Nullable String cursor, int size) {
        Checks.pageSize(size);
        return store.database()
                .guarded(session -> new Search(session, store, thresholds.largeRows(), query, size).page(cursor));
    }
}
