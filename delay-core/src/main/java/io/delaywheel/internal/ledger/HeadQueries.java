package io.delaywheel.internal.ledger;

import static java.util.Objects.requireNonNull;

import io.delaywheel.Destination;
import io.delaywheel.Operations;
import io.delaywheel.internal.jdbc.Chunks;
import io.delaywheel.internal.jdbc.Dialect;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.tables.Catalog;
import io.delaywheel.internal.tables.Pointers;
import io.delaywheel.internal.wheel.Level;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * Reads the near ends of the levels. Every query is a number of index probes that depends on the shards and
 * destinations, and never on how many messages lie behind them.
 */
public final class HeadQueries {

    private HeadQueries() {}

    /** Every destination with pointers on the finest level. */
    public static List<Heads.Active> active(Session session) {
        Dialect dialect = session.dialect();
        String sql =
                """
                SELECT d.id, d.topic, f.paused, f.per_second
                FROM %s d LEFT JOIN delay_flow f ON f.destination = d.id
                WHERE (SELECT p.shard FROM %s WHERE p.destination = d.id %s LIMIT 1) IS NOT NULL""".formatted(Catalog.EACH_DESTINATION, finest(dialect), dialect.orderBy("p.destination", "p.shard"));
        return session.query(sql, HeadQueries::readActive).stream()
                .flatMap(Optional::stream)
                .toList();
    }

    /** Reads an id, a topic and a flow. It is empty if the topic is unreadable. */
    public static Optional<Heads.Active> readActive(Row row) throws SQLException {
        long id = row.nextLong();
        Optional<Destination> to = Catalog.decodeDestination(id, row.nextText());
        Operations.Flow flow = new Operations.Flow(row.nextBoolean(), row.nextDoubleOrNull());
        return to.map(readable -> new Heads.Active(id, readable, flow));
    }

    /** The heads of the destinations in an owner's shards, where they have any. */
    static List<Heads.Fine> fine(Session session, UUID owner, List<Long> destinations) {
        Dialect dialect = session.dialect();
        List<Heads.Fine> heads = new ArrayList<>();
        for (List<Long> chunk : Chunks.of(destinations, 100)) {
            String sql = """
                    SELECT d.id, l.shard,
                           COALESCE((SELECT p.due FROM %s WHERE p.destination = d.id AND p.shard = l.shard %s LIMIT 1), %s)
                    FROM (SELECT DISTINCT id FROM delay_destination WHERE id IN (%s)) d
                    CROSS JOIN delay_lease l WHERE l.owner = ?""".formatted(
                            finest(dialect),
                            dialect.orderBy("p.destination, p.shard", "p.due"),
                            Heads.NONE,
                            Chunks.repeat("?", ", ", chunk.size()));
            List<Object> arguments = new ArrayList<>(chunk);
            arguments.add(owner);
            heads.addAll(session.query(
                    sql, row -> new Heads.Fine(row.nextLong(), row.nextInt(), row.nextLong()), arguments.toArray()));
        }
        heads.removeIf(head -> head.dueMs() == Heads.NONE);
        return heads;
    }

    /** The heads of the coarse levels in an owner's shards, where they have any. */
    static List<Heads.Coarse> coarse(Session session, UUID owner) {
        List<Heads.Coarse> heads = new ArrayList<>();
        session.query(
                "SELECT l.shard, " + coarseHeads(session.dialect()) + " FROM delay_lease l WHERE l.owner = ?",
                row -> {
                    int shard = row.nextInt();
                    for (Level level : Level.COARSE) {
                        heads.add(new Heads.Coarse(level, shard, row.nextLong()));
                    }
                    return shard;
                },
                owner);
        heads.removeIf(head -> head.dueMs() == Heads.NONE);
        return heads;
    }

    /** The earliest pointers of a shard on a coarse level that are due before a time. */
    static List<Entry> coarseEntries(Session session, Level level, int shard, long beforeMs, int limit) {
        Dialect dialect = session.dialect();
        String sql = "SELECT %s, %s FROM %s WHERE p.shard = ? AND p.due < ? %s LIMIT ?"
                .formatted(
                        Pointers.COLUMNS,
                        RowAccess.of(session).addressColumn(),
                        dialect.byPrimaryKey(Pointers.table(level).name(), "p"),
                        dialect.orderBy("p.shard", "p.due, p.id, p.version"));
        return session.query(sql, Entry::read, shard, beforeMs, limit);
    }

    /**
     * The earliest pointers of a destination on the finest level, per shard and in order. They stop short of anything
     * that still waits on a coarser level. It is one statement, so that both are seen at the same moment.
     *
     * @param limits the most pointers to read, for each shard
     */
    static Map<Integer, List<Entry>> fineEntries(
            Session session, long destination, Map<Integer, Integer> limits, long untilMs) {
        Map<Integer, List<Entry>> byShard = new HashMap<>();
        limits.keySet().forEach(shard -> byShard.put(shard, new ArrayList<>()));
        for (Entry entry : RowAccess.of(session).nearEnd(session, destination, limits, untilMs)) {
            requireNonNull(byShard.get(entry.pointer().shard())).add(entry);
        }
        byShard.values().forEach(entries -> entries.sort(Entry.ORDER));
        return byShard;
    }

    static String finest(Dialect dialect) {
        return dialect.byPrimaryKey(Pointers.table(Level.SECONDS).name(), "p");
    }

    /** The earliest due time of the shard {@code l.shard} on each coarse level. */
    static String coarseHeads(Dialect dialect) {
        return Level.COARSE.stream()
                .map(level -> "COALESCE((SELECT p.due FROM "
                        + dialect.byPrimaryKey(Pointers.table(level).name(), "p") + " WHERE p.shard = l.shard "
                        + dialect.orderBy("p.shard", "p.due") + " LIMIT 1), " + Heads.NONE + ")")
                .collect(Collectors.joining(", "));
    }
}
