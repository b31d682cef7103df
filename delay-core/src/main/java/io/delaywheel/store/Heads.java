package io.delaywheel.store;

import static java.util.Objects.requireNonNull;

import io.delaywheel.Destination;
import io.delaywheel.Operations;
import io.delaywheel.wheel.Level;
import io.delaywheel.wheel.Pointer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * Reads the near ends of the levels. Every query is a number of index probes that depends on the shards and
 * destinations, and never on how many messages lie behind them.
 */
public final class Heads {

    /** Stands for a due time where there is no pointer. */
    public static final long NONE = Long.MAX_VALUE;

    /** Marks the rows that carry a barrier among those that carry pointers. No message has this version. */
    private static final int BARRIER = -1;

    private Heads() {}

    /** A destination with pointers on the finest level. */
    public record Active(long id, Destination to, Operations.Flow flow) {}

    /** The earliest due time of a destination's shard on the finest level. */
    public record Fine(long destination, int shard, long dueMs) {}

    /** The earliest due time of a shard on a coarse level. */
    public record Coarse(Level level, int shard, long dueMs) {}

    /** Every destination with pointers on the finest level. */
    public static List<Active> active(Session session) {
        Dialect dialect = session.dialect();
        String sql = """
                SELECT d.id, d.topic, f.paused, f.per_second
                FROM delay_destination d LEFT JOIN delay_flow f ON f.destination = d.id
                WHERE (SELECT p.shard FROM %s WHERE p.destination = d.id %s LIMIT 1) IS NOT NULL""".formatted(finest(dialect), dialect.orderBy("p.destination", "p.shard"));
        return session.query(
                sql,
                row -> new Active(
                        row.nextLong(),
                        new Destination(row.nextText()),
                        new Operations.Flow(row.nextBoolean(), row.nextDoubleOrNull())));
    }

    /** The heads of the destinations in an owner's shards, where they have any. */
    public static List<Fine> fine(Session session, UUID owner, List<Long> destinations) {
        Dialect dialect = session.dialect();
        List<Fine> heads = new ArrayList<>();
        for (List<Long> chunk : Chunks.of(destinations, 100)) {
            String sql = """
                    SELECT d.id, l.shard,
                           COALESCE((SELECT p.due FROM %s WHERE p.destination = d.id AND p.shard = l.shard %s LIMIT 1), %s)
                    FROM delay_destination d CROSS JOIN delay_lease l WHERE d.id IN (%s) AND l.owner = ?""".formatted(
                            finest(dialect),
                            dialect.orderBy("p.destination, p.shard", "p.due"),
                            NONE,
                            Chunks.repeat("?", ", ", chunk.size()));
            List<Object> arguments = new ArrayList<>(chunk);
            arguments.add(owner);
            heads.addAll(session.query(
                    sql, row -> new Fine(row.nextLong(), row.nextInt(), row.nextLong()), arguments.toArray()));
        }
        heads.removeIf(head -> head.dueMs() == NONE);
        return heads;
    }

    /** The heads of the coarse levels in an owner's shards, where they have any. */
    public static List<Coarse> coarse(Session session, UUID owner) {
        List<Coarse> heads = new ArrayList<>();
        session.query(
                "SELECT l.shard, " + coarseHeads(session.dialect()) + " FROM delay_lease l WHERE l.owner = ?",
                row -> {
                    int shard = row.nextInt();
                    for (Level level : Level.COARSE) {
                        heads.add(new Coarse(level, shard, row.nextLong()));
                    }
                    return shard;
                },
                owner);
        heads.removeIf(head -> head.dueMs() == NONE);
        return heads;
    }

    /** The earliest pointers of a shard on a coarse level that are due before a time. */
    public static List<Pointer> coarsePointers(Session session, Level level, int shard, long beforeMs, int limit) {
        Dialect dialect = session.dialect();
        String sql = "SELECT %s FROM %s WHERE p.shard = ? AND p.due < ? %s LIMIT ?"
                .formatted(
                        Pointers.COLUMNS,
                        dialect.byPrimaryKey(Pointers.table(level).name(), "p"),
                        dialect.orderBy("p.shard", "p.due, p.id, p.version"));
        return session.query(sql, Pointers::read, shard, beforeMs, limit);
    }

    /**
     * The earliest pointers of a destination on the finest level, per shard and in order. They stop short of anything
     * that still waits on a coarser level. It is one statement, so that both are seen at the same moment.
     *
     * @param limits the most pointers to read, for each shard
     */
    public static Map<Integer, List<Pointer>> finePointers(
            Session session, long destination, Map<Integer, Integer> limits, long untilMs) {
        Dialect dialect = session.dialect();
        String oneShard = "(SELECT %s FROM %s WHERE p.destination = ? AND p.shard = ? AND p.due <= ? %s LIMIT ?)"
                .formatted(
                        Pointers.COLUMNS,
                        finest(dialect),
                        dialect.orderBy("p.destination, p.shard", "p.due, p.id, p.version"));
        String barriers =
                "(SELECT 0, l.shard, LEAST(%s), w.id, %s, 0, 0 FROM delay_lease l CROSS JOIN delay_wheel w WHERE l.shard IN (%s))"
                        .formatted(coarseHeads(dialect), BARRIER, Chunks.repeat("?", ", ", limits.size()));
        List<Object> arguments = new ArrayList<>();
        Map<Integer, List<Pointer>> byShard = new HashMap<>();
        limits.forEach((shard, limit) -> {
            Collections.addAll(arguments, destination, shard, untilMs, limit);
            byShard.put(shard, new ArrayList<>());
        });
        arguments.addAll(limits.keySet());
        String sql = Chunks.repeat(oneShard, " UNION ALL ", limits.size()) + " UNION ALL " + barriers;

        Map<Integer, Long> barrierMs = new HashMap<>();
        for (Pointer row : session.query(sql, Pointers::read, arguments.toArray())) {
            if (row.version() == BARRIER) {
                barrierMs.put(row.shard(), row.dueMs());
            } else {
                requireNonNull(byShard.get(row.shard())).add(row);
            }
        }
        byShard.forEach((shard, pointers) -> {
            long barrier = requireNonNull(barrierMs.get(shard));
            pointers.removeIf(pointer -> pointer.dueMs() >= barrier);
            pointers.sort(Pointer.ORDER);
        });
        return byShard;
    }

    private static String finest(Dialect dialect) {
        return dialect.byPrimaryKey(Pointers.table(Level.SECONDS).name(), "p");
    }

    private static String coarseHeads(Dialect dialect) {
        return Level.COARSE.stream()
                .map(level -> "COALESCE((SELECT p.due FROM "
                        + dialect.byPrimaryKey(Pointers.table(level).name(), "p") + " WHERE p.shard = l.shard "
                        + dialect.orderBy("p.shard", "p.due") + " LIMIT 1), " + NONE + ")")
                .collect(Collectors.joining(", "));
    }
}
