package io.delaywheel.store;

import static java.util.Objects.requireNonNull;

import io.delaywheel.wheel.Pointer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Two ways to put the question of {@link Heads#finePointers} in one statement. */
final class NearEnd {

    /** Marks the rows that carry a barrier among those that carry pointers. No message has this version. */
    private static final int BARRIER = -1;

    private NearEnd() {}

    /** The statement is the same for any number of shards, so it is planned once. */
    static List<Pointer> byLateralJoin(Session session, long destination, Map<Integer, Integer> limits, long untilMs) {
        Dialect dialect = session.dialect();
        String sql = """
                SELECT n.* FROM unnest(?::int[], ?::int[]) l (shard, most) CROSS JOIN LATERAL (
                  SELECT %s, %s FROM %s
                  WHERE p.destination = ? AND p.shard = l.shard AND p.due <= LEAST(?, LEAST(%s) - 1)
                  ORDER BY p.due, p.id, p.version LIMIT l.most) n""".formatted(
                        Pointers.COLUMNS, dialect.addressColumn(), Heads.finest(dialect), Heads.coarseHeads(dialect));
        return session.query(
                sql,
                Pointers::readAddressed,
                limits.keySet().stream().mapToInt(shard -> shard).toArray(),
                limits.values().stream().mapToInt(most -> most).toArray(),
                destination,
                untilMs);
    }

    static List<Pointer> byUnion(Session session, long destination, Map<Integer, Integer> limits, long untilMs) {
        Dialect dialect = session.dialect();
        String oneShard = "(SELECT %s FROM %s WHERE p.destination = ? AND p.shard = ? AND p.due <= ? %s LIMIT ?)"
                .formatted(
                        Pointers.COLUMNS,
                        Heads.finest(dialect),
                        dialect.orderBy("p.destination, p.shard", "p.due, p.id, p.version"));
        String barriers =
                "(SELECT 0, l.shard, LEAST(%s), w.id, %s, 0, 0 FROM delay_lease l CROSS JOIN delay_wheel w WHERE l.shard IN (%s))"
                        .formatted(Heads.coarseHeads(dialect), BARRIER, Chunks.repeat("?", ", ", limits.size()));
        List<Object> arguments = new ArrayList<>();
        limits.forEach((shard, limit) -> Collections.addAll(arguments, destination, shard, untilMs, limit));
        arguments.addAll(limits.keySet());
        String sql = Chunks.repeat(oneShard, " UNION ALL ", limits.size()) + " UNION ALL " + barriers;
        List<Pointer> rows = session.query(sql, Pointers::read, arguments.toArray());
        Map<Integer, Long> barrierMs = rows.stream()
                .filter(row -> row.version() == BARRIER)
                .collect(Collectors.toMap(Pointer::shard, Pointer::dueMs));
        return rows.stream()
                .filter(row -> row.dueMs() < requireNonNull(barrierMs.get(row.shard())))
                .toList();
    }
}
