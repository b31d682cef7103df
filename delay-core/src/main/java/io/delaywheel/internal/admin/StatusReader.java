package io.delaywheel.internal.admin;

import io.delaywheel.Inspection.Accuracy;
import io.delaywheel.Inspection.Count;
import io.delaywheel.WheelStatus;
import io.delaywheel.WheelStatus.DestinationStatus;
import io.delaywheel.WheelStatus.InstanceStatus;
import io.delaywheel.WheelStatus.LevelStatus;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.schema.Addition;
import io.delaywheel.internal.tables.Leases;
import io.delaywheel.internal.tables.OutageTable;
import io.delaywheel.internal.tables.Pointers;
import io.delaywheel.internal.tables.SeriesTable;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.wheel.Level;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One reading of a wheel's status. */
final class StatusReader {

    static final int EXACT_UP_TO = 10_000;
    private static final int MOST_INSTANCES = 1_000;
    private static final String PARKED = "delay_parked";

    private final Session session;
    private final Store store;
    private final int largeRows;
    private final long nowMs;

    StatusReader(Session session, Store store, int largeRows) {
        this.session = session;
        this.store = store;
        this.largeRows = largeRows;
        this.nowMs = store.clock().read(session);
    }

    /**
     * The status, apart from an old snapshot.
     *
     * @param self the id under which the asking instance owns shards
     */
    WheelStatus read(@Nullable UUID self) {
        List<Count> sizes = sizes(Stream.concat(
                        Level.ALL.stream().map(level -> Pointers.table(level).name()), Stream.of(PARKED))
                .toList());
        Function<Level, Count> pending = level -> sizes.get(Level.ALL.indexOf(level));
        Count parked = sizes.get(Level.ALL.size());
        Map<DueIndex, Instant> uncascaded = new HashMap<>();
        for (DueIndex index : DueIndex.COARSE) {
            if (pending.apply(index.level()).value() > 0) {
                Optional.ofNullable(DueScan.oldestOverdue(session, store.shards(), index, nowMs))
                        .ifPresent(oldest -> uncascaded.put(index, oldest));
            }
        }
        return new WheelStatus(
                Instant.ofEpochMilli(nowMs),
                Level.ALL.stream()
                        .map(level ->
                                new LevelStatus(LevelStatus.NAMES.get(Level.ALL.indexOf(level)), pending.apply(level)))
                        .toList(),
                parked,
                destinations(pending, parked, uncascaded.keySet()),
                uncascaded.values().stream().min(Instant::compareTo).orElse(null),
                store.shards(),
                instances(self),
                null,
                series());
    }

    private WheelStatus.SeriesStatus series() {
        if (!store.compatibility().has(Addition.SERIES)) {
            return WheelStatus.SeriesStatus.NONE;
        }
        Count stored = sizes(List.of("delay_series")).get(0);
        List<Map.Entry<UUID, Long>> behind =
                stored.value() == 0 ? List.of() : SeriesTable.behind(session, nowMs, EXACT_UP_TO + 1);
        return new WheelStatus.SeriesStatus(
                stored,
                new Count(behind.size(), behind.size() > EXACT_UP_TO ? Accuracy.AT_LEAST : Accuracy.EXACT),
                behind.isEmpty() ? null : Instant.ofEpochMilli(behind.get(0).getValue()));
    }

    private List<Count> sizes(List<String> tables) {
        String sql = tables.stream()
                .map(table ->
                        "(SELECT COUNT(*) FROM (SELECT 1 AS n FROM %s LIMIT %s) x)".formatted(table, EXACT_UP_TO + 1))
                .collect(Collectors.joining(", ", "SELECT ", ""));
        long[] counted = session.first(sql, row -> {
                    long[] counts = new long[tables.size()];
                    for (int i = 0; i < counts.length; i++) {
                        counts[i] = row.nextLong();
                    }
                    return counts;
                })
                .orElseThrow();
        return IntStream.range(0, counted.length)
                .mapToObj(i -> size(tables.get(i), counted[i]))
                .toList();
    }

    private Count size(String table, long counted) {
        return counted <= EXACT_UP_TO
                ? new Count(counted, Accuracy.EXACT)
                : new Count(Math.max(counted, session.dialect().estimateRows(session, table)), Accuracy.ESTIMATED);
    }

    private List<DestinationStatus> destinations(
            Function<Level, Count> pending, Count parked, Set<DueIndex> uncascaded) {
        DestinationStatuses destinations = new DestinationStatuses(session);
        // Each pass over the finest level also crosses the dead rows that an old snapshot keeps, so none is spent idly.
        long finest = pending.apply(Level.SECONDS).value();
        if (finest > 0) {
            destinations.addImminent(
                    finest <= largeRows ? DestinationRanges.WHOLE : DestinationRanges.ofFinest(session, largeRows),
                    store.shards(),
                    nowMs);
        }
        if (finest > 0 && store.compatibility().has(Addition.OPERATORS)) {
            destinations.addReasons(OutageTable.reasons(session, nowMs));
        }
        uncascaded.forEach(
                index -> destinations.addUncascaded(DueScan.firstOverdue(session, store.shards(), index, nowMs)));
        destinations.addControlled();
        if (parked.value() > 0) {
            destinations.addParked();
        }
        destinations.addQuiet(pending);
        return destinations.list();
    }

    private List<InstanceStatus> instances(@Nullable UUID self) {
        List<Leases.Shard> shards = Leases.shards(session);
        List<InstanceStatus> instances = new ArrayList<>(session.query(
                "SELECT id, name, seen, lease_ms FROM delay_instance LIMIT ?",
                row -> {
                    UUID id = row.nextId();
                    String name = row.nextText();
                    long seenMs = row.nextLong();
                    return new InstanceStatus(
                            id.toString(),
                            name,
                            id.equals(self),
                            nowMs - seenMs < row.nextLong(),
                            Instant.ofEpochMilli(seenMs),
                            shards.stream()
                                    .filter(shard -> id.equals(shard.owner()))
                                    .map(Leases.Shard::shard)
                                    .toList());
                },
                MOST_INSTANCES));
        instances.sort(Comparator.comparing(InstanceStatus::name).thenComparing(InstanceStatus::id));
        return instances;
    }
}
