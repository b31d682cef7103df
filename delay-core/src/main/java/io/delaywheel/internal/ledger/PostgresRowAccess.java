package io.delaywheel.internal.ledger;

import static java.util.Objects.requireNonNull;

import io.delaywheel.internal.jdbc.Dialect;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.tables.Ids;
import io.delaywheel.internal.tables.Pointers;
import io.delaywheel.internal.wheel.Level;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * On PostgreSQL a row is looked up by key once. Each later step goes straight to its address, checks what it finds
 * there, and falls back on the key.
 */
class PostgresRowAccess extends RowAccess {

    static final RowAccess INSTANCE = new PostgresRowAccess();

    static final String AT_ADDRESSES = "ctid = ANY(?::tid[])";

    private static final String LANES =
            "unnest(?::bigint[], ?::int[], ?::int[], ?::bigint[], ?::uuid[]) l (destination, shard, most, due, id)";

    /** Each floor sinks to what has arrived below it. A full join is never planned as a loop in a loop. */
    private static final String LANES_WITH_ARRIVALS = """
            (SELECT l.destination, l.shard, l.most, LEAST(l.due, a.due) AS due,
               CASE WHEN a.due <= l.due THEN '%s' ELSE l.id END AS id
             FROM %s FULL JOIN (%s) a ON a.destination = l.destination AND a.shard = l.shard OFFSET 0) l""".formatted(Ids.ZERO, LANES, Arrivals.SINCE_SNAPSHOT);

    private static final String IN_LANE = "SELECT " + Pointers.COLUMNS
            + ", ctid FROM delay_wheel_seconds p WHERE p.destination = l.destination AND p.shard = l.shard";

    @Override
    String addressColumn() {
        return "ctid";
    }

    /** The statement is the same for any number of lanes, so it is planned once. */
    @Override
    Map<Lane, NearEnd> nearEnds(Session session, List<NearEnd.Ask> asks, long nowMs, Poll.@Nullable Mark mark) {
        String since = mark == null ? null : mark.snapshot();
        List<Floor> floors = asks.stream()
                .map(ask -> since == null ? Floor.BOTTOM : ask.floor())
                .toList();
        List<Object> arguments = new ArrayList<>(List.of(
                asks.stream().mapToLong(ask -> ask.lane().destination()).toArray(),
                asks.stream().mapToInt(ask -> ask.lane().shard()).toArray(),
                asks.stream().mapToInt(NearEnd.Ask::most).toArray(),
                floors.stream().mapToLong(Floor::dueMs).toArray(),
                floors.stream().map(Floor::id).toArray(UUID[]::new)));
        if (since != null) {
            Collections.addAll(arguments, since, since);
        }
        Collections.addAll(
                arguments,
                nowMs,
                nowMs,
                asks.stream().mapToInt(ask -> ask.lane().shard()).distinct().toArray());
        String sql = """
                SELECT n.* FROM %1$s CROSS JOIN LATERAL (
                  (%2$s AND (p.due, p.id) >= (l.due, l.id) AND p.due <= ? ORDER BY p.due, p.id, p.version LIMIT l.most)
                  UNION ALL (%2$s AND p.due > ? ORDER BY p.due, p.id, p.version LIMIT 1)) n
                UNION ALL SELECT 0, l.shard, LEAST(%3$s), '%4$s', %5$s, 0, 0, NULL FROM unnest(?::int[]) l (shard)""".formatted(
                        since == null ? LANES : LANES_WITH_ARRIVALS,
                        IN_LANE,
                        HeadQueries.coarseHeads(session.dialect()),
                        Ids.ZERO,
                        NearEnd.BARRIER);
        return NearEnd.of(asks, session.query(sql, Entry::read, arguments.toArray()));
    }

    @Override
    Map<UUID, RowLock> tryLock(Session session, List<Entry> entries) {
        Map<UUID, RowLock> locked = new HashMap<>();
        if (allHave(entries, Entry::rowAddress)) {
            locked = lockFree(
                    session, List.of(new Dialect.IdMatch(AT_ADDRESSES, List.of(array(entries, Entry::rowAddress)))));
        }
        Set<UUID> found = locked.keySet();
        locked.putAll(super.tryLock(
                session,
                entries.stream().filter(entry -> !found.contains(entry.id())).toList()));
        return locked;
    }

    @Override
    Map<UUID, String> markAttempted(Session session, List<Entry> locked) {
        if (locked.isEmpty()) {
            return Map.of();
        }
        return session
                .query(
                        "UPDATE delay_message SET " + MARK_ATTEMPTED + " WHERE " + AT_ADDRESSES + " RETURNING id, ctid",
                        row -> Map.entry(row.nextId(), row.nextText()),
                        array(locked, Entry::rowAddress))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    @Override
    void deleteMessages(Session session, List<Entry> locked) {
        if (allHave(locked, Entry::rowAddress)) {
            session.update("DELETE FROM delay_message WHERE " + AT_ADDRESSES, array(locked, Entry::rowAddress));
        } else {
            super.deleteMessages(session, locked);
        }
    }

    @Override
    void deletePointers(Session session, Level level, List<Entry> entries) {
        if (!allHave(entries, Entry::pointerAddress) || deleteAtAddresses(session, level, entries) < entries.size()) {
            super.deletePointers(session, level, entries);
        }
    }

    /** IS TRUE keeps the planner from turning the check into a join. */
    private static int deleteAtAddresses(Session session, Level level, List<Entry> entries) {
        return session.update(
                "DELETE FROM " + Pointers.table(level).name() + " WHERE " + AT_ADDRESSES
                        + " AND ((id, version) IN (SELECT * FROM unnest(?::uuid[], ?::int[]))) IS TRUE",
                array(entries, Entry::pointerAddress),
                entries.stream().map(Entry::id).toArray(UUID[]::new),
                entries.stream().mapToInt(entry -> entry.pointer().version()).toArray());
    }

    private static boolean allHave(List<Entry> entries, Function<Entry, @Nullable String> address) {
        return !entries.isEmpty() && entries.stream().allMatch(entry -> address.apply(entry) != null);
    }

    static String array(List<Entry> entries, Function<Entry, @Nullable String> address) {
        return entries.stream()
                .map(entry -> requireNonNull(address.apply(entry)))
                .collect(Collectors.joining("\",\"", "{\"", "\"}"));
    }
}
