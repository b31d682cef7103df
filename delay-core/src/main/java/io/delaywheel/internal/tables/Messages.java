package io.delaywheel.internal.tables;

import io.delaywheel.StoredMessage;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.jdbc.Dialect;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.jdbc.Table;
import io.delaywheel.internal.wheel.Pointer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/** Statements on many rows of {@code delay_message}, by id. */
public final class Messages {

    public static final Table PARKED =
            Table.of("delay_parked", "id UUID, destination BIGINT, parked BIGINT, reason TEXT");

    private Messages() {}

    public static boolean any(Session session) {
        return session.first("SELECT 1 FROM delay_message LIMIT 1", Row::nextInt)
                .isPresent();
    }

    /** Reads a whole message without locking it. */
    public static Optional<MessageRow> read(Session session, UUID id) {
        return Optional.ofNullable(readAll(session, List.of(id)).get(id));
    }

    /** Reads messages without their payloads, and without locking them. Those that are gone are left out. */
    public static Map<UUID, MessageRow> describe(Session session, List<UUID> ids) {
        return describe(session, ids, "");
    }

    /** Locks messages, waiting for others' locks. */
    public static Map<UUID, MessageRow> lock(Session session, List<UUID> ids) {
        return describe(session, ids, "FOR UPDATE");
    }

    private static Map<UUID, MessageRow> describe(Session session, List<UUID> ids, String lock) {
        return byId(
                select(session, "delay_message", MessageRow.WITHOUT_PAYLOAD, ids, lock, MessageRow::read),
                MessageRow::id);
    }

    /** Parks locked messages, each with its reason. */
    public static void park(Session session, Map<Pointer, String> reasons, long nowMs) {
        if (reasons.isEmpty()) {
            return;
        }
        set(
                session,
                "state = " + MessageRow.codeOf(StoredMessage.State.PARKED),
                reasons.keySet().stream().map(Pointer::id).toList());
        List<Object[]> rows = new ArrayList<>();
        reasons.forEach((pointer, reason) ->
                rows.add(new Object[] {pointer.id(), pointer.destination(), nowMs, Text.oneLine(reason)}));
        session.dialect().insertRows(session, PARKED, rows);
    }

    /** Removes the reasons of messages that are no longer parked. */
    public static void unpark(Session session, List<UUID> ids) {
        session.dialect().deleteIds(session, PARKED.name(), ids);
    }

    /** Gives the reasons of parked messages another destination. */
    public static void redirectParked(Session session, List<UUID> ids, long destination) {
        set(session, PARKED.name(), "destination = " + destination, ids);
    }

    public static void set(Session session, String assignments, List<UUID> ids) {
        set(session, "delay_message", assignments, ids);
    }

    private static void set(Session session, String name, String assignments, List<UUID> ids) {
        String table = session.dialect().byPrimaryKey(name, "m");
        for (Dialect.IdMatch match : session.dialect().matchIds(ids)) {
            session.update(
                    "UPDATE " + table + " SET " + assignments + " WHERE " + match.condition(),
                    match.arguments().toArray());
        }
    }

    public static <T> List<T> select(
            Session session, String table, String columns, List<UUID> ids, String lock, Row.Reader<T> reader) {
        return selectMatches(session, table, columns, session.dialect().matchIds(ids), lock, reader);
    }

    public static <T> List<T> selectMatches(
            Session session,
            String table,
            String columns,
            List<Dialect.IdMatch> matches,
            String lock,
            Row.Reader<T> reader) {
        List<T> rows = new ArrayList<>();
        String start = "SELECT " + columns + " FROM " + session.dialect().byPrimaryKey(table, "m") + " WHERE ";
        for (Dialect.IdMatch match : matches) {
            rows.addAll(session.query(
                    start + match.condition() + " " + lock,
                    reader,
                    match.arguments().toArray()));
        }
        return rows;
    }

    public static <T> Map<UUID, T> byId(List<T> rows, Function<T, UUID> id) {
        Map<UUID, T> map = new LinkedHashMap<>(rows.size() * 2);
        rows.forEach(row -> map.put(id.apply(row), row));
        return map;
    }

    /** Reads whole messages without locking them. */
    public static Map<UUID, MessageRow> readAll(Session session, List<UUID> ids) {
        return byId(
                select(session, "delay_message", MessageRow.WITH_PAYLOAD, ids, "", MessageRow::read), MessageRow::id);
    }

    /** Locks those of the messages that nobody else holds. */
    public static Map<UUID, MessageRow> lockFree(Session session, List<UUID> ids) {
        return describe(session, ids, "FOR UPDATE SKIP LOCKED");
    }

    /** Reads a locked message whole. It is a locking read, since the row may be newer than the caller's snapshot. */
    public static MessageRow readLocked(Session session, UUID id) {
        return select(session, "delay_message", MessageRow.WITH_PAYLOAD, List.of(id), "FOR UPDATE", MessageRow::read)
                .get(0);
    }

    /** Inserts rows that cannot clash, without their pointers. */
    public static void insert(Session session, List<MessageRow> rows) {
        if (!rows.isEmpty()) {
            session.dialect()
                    .insertRows(
                            session,
                            MessageRow.TABLE,
                            rows.stream().map(MessageRow::values).toList());
        }
    }
}
