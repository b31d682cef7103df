package io.delaywheel.internal.ledger;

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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** How the ledger reaches rows, which differs between databases. This class goes by primary key, as H2 does. */
class RowAccess {

    static final String MARK_ATTEMPTED = "state = " + MessageRow.codeOf(StoredMessage.State.ATTEMPTED);

    private static final RowAccess BY_KEY = new RowAccess();

    private static final int LANES_PER_STATEMENT = 100;

    /** To read this many pointers that are not due costs less than a query for the next one. */
    private static final int FEW = 16;

    /**
     * A message with its payload.
     *
     * @param address where its row lay
     * @param untouched whether the row is known to have been free of locks
     */
    record Found(MessageRow row, @Nullable String address, boolean untouched) {}

    static RowAccess of(Session session) {
        return switch (session.dialect().kind()) {
            case H2 -> BY_KEY;
            case POSTGRESQL -> (RowAccess) session.memo().getOrDefault(RowAccess.class, PostgresRowAccess.INSTANCE);
            case MYSQL -> MySqlRowAccess.INSTANCE;
        };
    }

    /** What gives a row's address, by which it is found faster than by its key. */
    String addressColumn() {
        return "NULL";
    }

    /** What tells that a row has never been locked, where that is of use. */
    String untouchedColumn() {
        return "FALSE";
    }

    /**
     * Reads the near ends of some lanes.
     *
     * @param mark the poll up to which the floors allow for arrivals; they are used only where those are exact
     */
    Map<Lane, NearEnd> nearEnds(Session session, List<NearEnd.Ask> asks, long nowMs, Poll.@Nullable Mark mark) {
        Map<Lane, NearEnd> ends = new HashMap<>();
        for (List<NearEnd.Ask> chunk : Chunks.of(asks, LANES_PER_STATEMENT)) {
            ends.putAll(NearEnd.of(chunk, readLanes(session, chunk, nowMs)));
        }
        return ends;
    }

    private static List<Entry> readLanes(Session session, List<NearEnd.Ask> asks, long nowMs) {
        Dialect dialect = session.dialect();
        String range =
                "(SELECT %s FROM %s WHERE p.destination = ? AND p.shard = ? AND p.due > ? AND p.due <= ? %s LIMIT ?) UNION ALL "
                        .formatted(
                                Pointers.COLUMNS,
                                HeadQueries.finest(dialect),
                                dialect.orderBy("p.destination, p.shard", "p.due, p.id, p.version"));
        StringBuilder sql = new StringBuilder();
        List<Object> arguments = new ArrayList<>();
        for (NearEnd.Ask ask : asks) {
            Lane lane = ask.lane();
            long untilMs = ask.most() > FEW ? nowMs : Heads.NONE;
            sql.append(range);
            Collections.addAll(arguments, lane.destination(), lane.shard(), Long.MIN_VALUE, untilMs, ask.most());
            if (untilMs != Heads.NONE) {
                sql.append(range);
                Collections.addAll(arguments, lane.destination(), lane.shard(), untilMs, Heads.NONE, 1);
            }
        }
        List<Integer> shards =
                asks.stream().map(ask -> ask.lane().shard()).distinct().toList();
        arguments.addAll(shards);
        sql.append(
                "(SELECT 0, l.shard, LEAST(%s), w.id, %s, 0, 0 FROM delay_lease l CROSS JOIN delay_wheel w WHERE l.shard IN (%s))"
                        .formatted(
                                HeadQueries.coarseHeads(dialect),
                                NearEnd.BARRIER,
                                Chunks.repeat("?", ", ", shards.size())));
        return session.query(sql.toString(), row -> Entry.of(Pointers.read(row)), arguments.toArray());
    }

    /** Reads whole messages without locking them. Those that are gone are left out. */
    final Map<UUID, Found> read(Session session, List<Entry> entries) {
        return Messages.byId(
                Messages.select(
                        session,
                        "delay_message",
                        MessageRow.WITH_PAYLOAD + ", " + addressColumn() + ", " + untouchedColumn(),
                        Entry.ids(entries),
                        "",
                        row -> new Found(MessageRow.read(row), row.nextTextOrNull(), row.nextBoolean())),
                found -> found.row().id());
    }

    /** Locks the messages that nobody else has locked. One that is left out is locked or gone. */
    Map<UUID, RowLock> tryLock(Session session, List<Entry> entries) {
        return lockFree(session, session.dialect().matchIds(Entry.ids(entries)));
    }

    /**
     * The same, where the locks may be left to {@link #markAttempted} and {@link #deleteMessages}.
     *
     * @param expected what the lock of a message would most likely show; null where there is doubt
     */
    Map<UUID, RowLock> tryLock(Session session, List<Entry> entries, Function<Entry, @Nullable RowLock> expected) {
        return tryLock(session, entries);
    }

    /** Parks locked messages, each with its reason. */
    void park(Session session, Map<Pointer, String> reasons, long nowMs) {
        Messages.park(session, reasons, nowMs);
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
