package io.delaywheel.internal.admin;

import io.delaywheel.Destination;
import io.delaywheel.History;
import io.delaywheel.Inspection;
import io.delaywheel.Limits;
import io.delaywheel.MessageQuery;
import io.delaywheel.Page;
import io.delaywheel.WheelStatus;
import io.delaywheel.internal.Checks;
import io.delaywheel.internal.tables.EndingSearch;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.tables.Topics;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Checks an operator's input, and reads under the engine's guards, which keep every statement on its index. */
public final class JdbcInspection implements Inspection {

    private static final int MOST_DESTINATIONS = 200_000;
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
        return store.database()
                .guarded(session -> new DueCounts(
                                session,
                                store.shards(),
                                thresholds,
                                0,
                                Math.max(1, store.clock().read(session)))
                        .read());
    }

    @Override
    public Map<Destination, Count> fallingDue(Instant from, Instant before) {
        if (from.isBefore(Instant.EPOCH) || before.isAfter(LATEST_START) || !from.isBefore(before)) {
            throw new IllegalArgumentException("The period is from " + from + " to " + before
                    + ". Give an end after the start, both in the years 1970 to 9999.");
        }
        return store.database().guarded(session -> {
            long fromMs = Math.max(from.toEpochMilli(), store.clock().read(session));
            return fromMs >= before.toEpochMilli()
                    ? Map.of()
                    : new DueCounts(session, store.shards(), thresholds, fromMs, before.toEpochMilli()).read();
        });
    }

    @Override
    public List<Destination> destinations() {
        return store
                .database()
                .guarded(session -> session.query(
                        "SELECT id, topic FROM delay_destination LIMIT ?", Topics.Topic::read, MOST_DESTINATIONS))
                .stream()
                .filter(topic -> !topic.lost())
                .map(Topics.Topic::to)
                .distinct()
                .toList();
    }

    @Override
    public History history(MessageQuery query, @Nullable String cursor, int size) {
        EndingSearch search = new EndingSearch(query, cursor, size);
        return store.database().guarded(session -> search.run(session, store));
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
