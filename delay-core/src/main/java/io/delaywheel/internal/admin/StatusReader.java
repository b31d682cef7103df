package io.delaywheel.internal.admin;

import io.delaywheel.Destination;
import io.delaywheel.Inspection.Accuracy;
import io.delaywheel.Inspection.Count;
import io.delaywheel.Operations;
import io.delaywheel.WheelStatus;
import io.delaywheel.WheelStatus.DestinationStatus;
import io.delaywheel.WheelStatus.InstanceStatus;
import io.delaywheel.WheelStatus.LevelStatus;
import io.delaywheel.internal.admin.DueScan.Position;
import io.delaywheel.internal.jdbc.Chunks;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.ledger.HeadQueries;
import io.delaywheel.internal.ledger.Heads;
import io.delaywheel.internal.tables.Catalog;
import io.delaywheel.internal.tables.Leases;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Pointers;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.wheel.Level;
import io.delaywheel.internal.wheel.Pointer;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One reading of a wheel's status. */
final class StatusReader {

    private static final int EXACT_UP_TO = 10_000;
    private static final int PARKED_PER_DESTINATION = 1_000;
    private static final int QUIET_DESTINATIONS = 100;
    private static final int MOST_INSTANCES = 1_000;

    /** How deep to look in each shard for a pointer that is not stale: first a glance, then a closer look. */
    private static final List<Integer> DEPTHS = List.of(1, 32);

    private static final Count NONE = new Count(0, Accuracy.EXACT);

    private final Session session;
    private final Store store;
    private final long nowMs;

    private record Known(long id, Destination to, Operations.Flow flow, boolean hasParked) {}

    StatusReader(Session session, Store store) {
        this.session = session;
        this.store = store;
        this.nowMs = store.clock().read(session);
    }

    /** @param self the id under which the asking instance owns shards */
    WheelStatus read(@Nullable UUID self) {
        return new WheelStatus(
                Instant.ofEpochMilli(nowMs),
                Level.ALL.stream()
                        .map(level -> new LevelStatus(
                                LevelStatus.NAMES.get(Level.ALL.indexOf(level)),
                                size(Pointers.table(level).name())))
                        .toList(),
                size("delay_parked"),
                destinations(),
                DueIndex.COARSE.stream()
                        .map(this::oldestOverdue)
                        .filter(Objects::nonNull)
                        .min(Instant::compareTo)
                        .orElse(null),
                store.shards(),
                instances(self));
    }

    private Count size(String table) {
        long counted = count("SELECT 1 AS n FROM " + table + " LIMIT ?", EXACT_UP_TO + 1);
        return counted <= EXACT_UP_TO
                ? new Count(counted, Accuracy.EXACT)
                : new Count(Math.max(counted, session.dialect().estimateRows(session, table)), Accuracy.ESTIMATED);
    }

    private long count(String rows, Object... arguments) {
        return session.first("SELECT COUNT(*) FROM (" + rows + ") x", Row::nextLong, arguments)
                .orElseThrow();
    }

    private List<DestinationStatus> destinations() {
        List<Heads.Active> active = HeadQueries.active(session);
        Set<Long> imminent = active.stream().map(Heads.Active::id).collect(Collectors.toSet());
        Map<Long, Known> known = new LinkedHashMap<>();
        active.forEach(one -> known.put(one.id(), new Known(one.id(), one.to(), one.flow(), false)));
        String parked = "(SELECT k.destination FROM delay_parked k WHERE k.destination = d.id "
                + session.dialect().orderBy("k.destination", "k.id") + " LIMIT 1)";
        for (String which : List.of(
                "WHERE f.paused OR f.per_second IS NOT NULL OR " + parked + " IS NOT NULL",
                "ORDER BY d.id LIMIT " + QUIET_DESTINATIONS)) {
            session
                    .query(
                            "SELECT d.id, d.topic, f.paused, f.per_second, " + parked
                                    + " FROM " + Catalog.EACH_DESTINATION
                                    + " d LEFT JOIN delay_flow f ON f.destination = d.id "
                                    + which,
                            StatusReader::readKnown)
                    .stream()
                    .flatMap(Optional::stream)
                    .forEach(one -> known.put(one.id(), one));
        }
        return known.values().stream()
                .sorted(Comparator.comparing(one -> one.to().topic()))
                .map(one -> new DestinationStatus(
                        one.to(),
                        one.flow(),
                        imminent.contains(one.id()),
                        imminent.contains(one.id()) ? oldestOverdue(DueIndex.finest(one.id())) : null,
                        one.hasParked() ? parked(one.id()) : NONE))
                .toList();
    }

    private static Optional<Known> readKnown(Row row) throws SQLException {
        Optional<Heads.Active> read = HeadQueries.readActive(row);
        boolean hasParked = row.nextLongOrNull() != null;
        return read.map(one -> new Known(one.id(), one.to(), one.flow(), hasParked));
    }

    private Count parked(long destination) {
        long counted = count(
                "SELECT k.id FROM delay_parked k WHERE k.destination = ? "
                        + session.dialect().orderBy("k.destination", "k.id") + " LIMIT ?",
                destination,
                PARKED_PER_DESTINATION);
        return new Count(counted, counted < PARKED_PER_DESTINATION ? Accuracy.EXACT : Accuracy.AT_LEAST);
    }

    /** A paused destination keeps the pointers of its cancelled messages, and those are not late. */
    private @Nullable Instant oldestOverdue(DueIndex index) {
        Position after = Position.before(0);
        for (int depth : DEPTHS) {
            DueScan scan = new DueScan(session, store.shards(), after, nowMs).read(index, depth);
            for (List<Pointer> some : Chunks.of(scan.pointers(), 200)) {
                List<MessageRow> live = DueScan.live(session, some);
                if (!live.isEmpty()) {
                    return Instant.ofEpochMilli(live.get(0).dueMs());
                }
            }
            Position end = scan.end();
            if (end == null) {
                return null;
            }
            after = end;
        }
        // Nothing but stale pointers so far: whatever waits behind them is no older than this.
        return Instant.ofEpochMilli(after.dueMs());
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
