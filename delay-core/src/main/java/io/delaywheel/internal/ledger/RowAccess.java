package io.delaywheel.internal.ledger;

import static java.util.Objects.requireNonNull;

import io.delaywheel.StoredMessage;
import io.delaywheel.internal.jdbc.Chunks;
import io.delaywheel.internal.jdbc.Dialect;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.tables.Pointers;
import io.delaywheel.internal.wheel.Level;
import io.delaywheel.internal.wheel.Pointer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** How the ledger reaches rows, which differs between databases. This class goes by primary key, as H2 does. */
class RowAccess {

    static final String MARK_ATTEMPTED = "state = " + MessageRow.codeOf(StoredMessage.State.ATTEMPTED);

    private static final RowAccess BY_KEY = new RowAccess();

    /** Marks the rows that carry a barrier among those that carry pointers. No message has this version. */
    private static final int BARRIER = -1;

    /** A message with its payload, and where its row lay. */
    record Found(MessageRow row, @Nullable String address) {}

    static RowAccess of(Session session) {
        return switch (session.dialect().kind()) {
            case H2 -> BY_KEY;
            case POSTGRESQL -> PostgresRowAccess.INSTANCE;
            case MYSQL -> MySqlRowAccess.INSTANCE;
        };
    }

    /** What gives a row's address, by which it is found faster than by its key. */
    String addressColumn() {
        return "NULL";
    }

    /** See {@link HeadQueries#fineEntries}. The entries may come in any order. */
    List<Entry> nearEnd(Session session, long destination, Map<Integer, Integer> limits, long untilMs) {
        Dialect dialect = session.dialect();
        String oneShard = "(SELECT %s FROM %s WHERE p.destination = ? AND p.shard = ? AND p.due <= ? %s LIMIT ?)"
                .formatted(
                        Pointers.COLUMNS,
                        HeadQueries.finest(dialect),
                        dialect.orderBy("p.destination, p.shard", "p.due, p.id, p.version"));
        String barriers =
                "(SELECT 0, l.shard, LEAST(%s), w.id, %s, 0, 0 FROM delay_lease l CROSS JOIN delay_wheel w WHERE l.shard IN (%s))"
                        .formatted(HeadQueries.coarseHeads(dialect), BARRIER, Chunks.repeat("?", ", ", limits.size()));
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
                .map(Entry::of)
                .toList();
    }

    /** Reads whole messages without locking them. Those that are gone are left out. */
    final Map<UUID, Found> read(Session session, List<Entry> entries) {
        return Messages.byId(
                Messages.select(
                        session,
                        "delay_message",
                        MessageRow.WITH_PAYLOAD + ", " + addressColumn(),
                        Entry.ids(entries),
                        "",
                        row -> new Found(MessageRow.read(row), row.nextTextOrNull())),
                found -> found.row().id());
    }

    /** Locks the messages that nobody else has locked. One that is left out is locked or gone. */
    Map<UUID, RowLock> tryLock(Session session, List<Entry> entries) {
        return lockFree(session, session.dialect().matchIds(Entry.ids(entries)));
    }

    final Map<UUID, RowLock> lockFree(Session session, List<Dialect.IdMatch> matches) {
        return Messages.byId(
                Messages.selectMatches(
                        session,
                        "delay_message",
                        "id, " + addressColumn() + ", version, state",
                        matches,
                        "FOR UPDATE SKIP LOCKED",
                        row -> new RowLock(row.nextId(), row.nextTextOrNull(), row.nextInt(), row.nextInt())),
                RowLock::id);
    }

    /** Marks locked messages as attempted, which nothing undoes, and returns the addresses that have changed. */
    Map<UUID, String> markAttempted(Session session, List<Entry> locked) {
        Messages.set(session, MARK_ATTEMPTED, Entry.ids(locked));
        return Map.of();
    }

    /** Those of some locked messages that could not be deleted without waiting. */
    Set<UUID> undeletable(Session session, List<Claimed> locked) {
        return Set.of();
    }

    /** For {@link Endings} alone. */
    void deleteMessages(Session session, List<Entry> locked) {
        session.dialect().deleteIds(session, "delay_message", Entry.ids(locked));
    }

    /** Removes pointers from a level, where they are on it. The session holds the fence of their shards. */
    void deletePointers(Session session, Level level, List<Entry> entries) {
        Pointers.delete(session, level, Entry.pointers(entries));
    }
}
