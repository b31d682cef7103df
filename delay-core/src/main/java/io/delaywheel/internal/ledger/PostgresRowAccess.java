package io.delaywheel.internal.ledger;

import static java.util.Objects.requireNonNull;

import io.delaywheel.internal.jdbc.Dialect;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.tables.Pointers;
import io.delaywheel.internal.wheel.Level;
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
final class PostgresRowAccess extends RowAccess {

    static final RowAccess INSTANCE = new PostgresRowAccess();

    private static final String AT_ADDRESSES = "ctid = ANY(?::tid[])";

    private PostgresRowAccess() {}

    @Override
    String addressColumn() {
        return "ctid";
    }

    /** The statement is the same for any number of shards, so it is planned once. */
    @Override
    List<Entry> nearEnd(Session session, long destination, Map<Integer, Integer> limits, long untilMs) {
        Dialect dialect = session.dialect();
        String sql = """
                SELECT n.* FROM unnest(?::int[], ?::int[]) l (shard, most) CROSS JOIN LATERAL (
                    SELECT %s, ctid FROM %s
                    WHERE p.destination = ? AND p.shard = l.shard AND p.due <= LEAST(?, LEAST(%s) - 1)
                    ORDER BY p.due, p.id, p.version LIMIT l.most) n""".formatted(Pointers.COLUMNS, HeadQueries.finest(dialect), HeadQueries.coarseHeads(dialect));
        return session.query(
                sql,
                Entry::read,
                limits.keySet().stream().mapToInt(shard -> shard).toArray(),
                limits.values().stream().mapToInt(most -> most).toArray(),
                destination,
                untilMs);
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

    private static String array(List<Entry> entries, Function<Entry, @Nullable String> address) {
        return entries.stream()
                .map(entry -> requireNonNull(address.apply(entry)))
                .collect(Collectors.joining("\",\"", "{\"", "\"}"));
    }
}
