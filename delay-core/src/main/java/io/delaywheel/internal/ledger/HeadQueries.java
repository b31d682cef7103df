package io.delaywheel.internal.ledger;

import io.delaywheel.Destination;
import io.delaywheel.Operations;
import io.delaywheel.internal.jdbc.Dialect;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.tables.Catalog;
import io.delaywheel.internal.tables.Pointers;
import io.delaywheel.internal.wheel.Level;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * Reads the near ends of the levels. Every query is a number of index probes that depends on the shards and
 * destinations, and never on how many messages lie behind them.
 */
final class HeadQueries {

    private static final int PAGE = 250;

    private HeadQueries() {}

    /** Reads an id, a topic and a flow. It is empty if the topic is unreadable. */
    private static Optional<Heads.Active> readActive(Row row) throws SQLException {
        long id = row.nextLong();
        Optional<Destination> to = Catalog.decodeDestination(id, row.nextText());
        Operations.Flow flow = new Operations.Flow(row.nextBoolean(), row.nextDoubleOrNull());
        return to.map(readable -> new Heads.Active(id, readable, flow));
    }

    /** Some destinations with their flows. One whose row is missing or unreadable is left out. */
    static List<Heads.Active> named(Session session, List<Long> destinations) {
        return session
                .queryEach("""
                        SELECT d.id, d.topic, f.paused, f.per_second
                        FROM (SELECT id, MIN(topic) AS topic FROM delay_destination WHERE %s GROUP BY id) d
                        LEFT JOIN delay_flow f ON f.destination = d.id""", session.dialect().matchNumbers("id", destinations), HeadQueries::readActive)
                .stream()
                .flatMap(Optional::stream)
                .toList();
    }

    /**
     * The heads of the destinations from one on. A page of pointers shows those of many small destinations at once, and
     * the one that it cuts short is probed shard by shard.
     */
    static Heads.Page page(Session session, long fromDestination) {
        Dialect dialect = session.dialect();
        List<Heads.Fine> pointers = session.query(
                "SELECT p.destination, p.shard, p.due FROM " + finest(dialect)
                        + " WHERE p.destination >= ? ORDER BY p.destination, p.shard, p.due LIMIT " + PAGE,
                Heads.Fine::read,
                fromDestination);
        Map<Lane, Heads.Fine> heads = new LinkedHashMap<>();
        pointers.forEach(pointer -> heads.putIfAbsent(pointer.lane(), pointer));
        if (pointers.size() < PAGE) {
            return new Heads.Page(List.copyOf(heads.values()), null);
        }
        Lane cut = pointers.get(PAGE - 1).lane();
        String sql = """
                SELECT l.shard,
                  COALESCE((SELECT p.due FROM %s WHERE p.destination = ? AND p.shard = l.shard %s LIMIT 1), %s)
                FROM delay_lease l WHERE l.shard > ? ORDER BY l.shard""".formatted(finest(dialect), dialect.orderBy("p.destination, p.shard", "p.due"), Heads.NONE);
        session
                .query(
                        sql,
                        row -> new Heads.Fine(new Lane(cut.destination(), row.nextInt()), row.nextLong()),
                        cut.destination(),
                        cut.shard())
                .stream()
                .filter(head -> head.dueMs() != Heads.NONE)
                .forEach(head -> heads.put(head.lane(), head));
        return new Heads.Page(
                List.copyOf(heads.values()), cut.destination() == Long.MAX_VALUE ? null : cut.destination() + 1);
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
