package io.delaywheel.store;

import io.delaywheel.StoredMessage;
import io.delaywheel.spi.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;

/** Statements on many rows of {@code delay_message}, by id. */
public final class Messages {

    private static final Table PARKED =
            Table.of("delay_parked", "id UUID, destination BIGINT, parked BIGINT, reason TEXT");

    private Messages() {}

    /** What a claim and a settlement check under the row's lock. */
    public record Status(UUID id, int version, StoredMessage.State state) {}

    /** Reads whole messages without locking them. Those that are gone are left out. */
    public static Map<UUID, MessageRow> read(Session session, List<UUID> ids) {
        return byId(
                select(session, "delay_message", MessageRow.WITH_PAYLOAD, ids, "", MessageRow::read), MessageRow::id);
    }

    /** As {@link #read}, without the payloads. */
    public static Map<UUID, MessageRow> describe(Session session, List<UUID> ids) {
        return describe(session, ids, "");
    }

    /** Locks messages, waiting for others' locks. */
    static Map<UUID, MessageRow> lock(Session session, List<UUID> ids) {
        return describe(session, ids, "FOR UPDATE");
    }

    private static Map<UUID, MessageRow> describe(Session session, List<UUID> ids, String lock) {
        return byId(
                select(session, "delay_message", MessageRow.WITHOUT_PAYLOAD, ids, lock, MessageRow::read),
                MessageRow::id);
    }

    /** Locks the messages that nobody else has locked. One that is left out is locked or gone. */
    public static Map<UUID, Status> tryLock(Session session, List<UUID> ids) {
        Row.Reader<Status> reader = row -> new Status(row.nextId(), row.nextInt(), MessageRow.stateOf(row.nextInt()));
        return byId(
                select(session, "delay_message", "id, version, state", ids, "FOR UPDATE SKIP LOCKED", reader),
                Status::id);
    }

    /** Marks locked messages as attempted, which nothing undoes. */
    public static void markAttempted(Session session, List<UUID> ids) {
        set(session, "state = " + MessageRow.codeOf(StoredMessage.State.ATTEMPTED), ids);
    }

    /** Deletes locked messages. */
    public static void delete(Session session, List<UUID> ids) {
        delete(session, "delay_message", ids);
    }

    /** Parks locked messages of one destination, each with its reason. */
    public static void park(Session session, long destination, Map<UUID, String> reasons, long nowMs) {
        if (reasons.isEmpty()) {
            return;
        }
        set(session, "state = " + MessageRow.codeOf(StoredMessage.State.PARKED), List.copyOf(reasons.keySet()));
        List<Object[]> rows = new ArrayList<>();
        reasons.forEach((id, reason) -> rows.add(new Object[] {id, destination, nowMs, Text.oneLine(reason)}));
        session.dialect().insertRows(session, PARKED, rows);
    }

    static void set(Session session, String assignments, List<UUID> ids) {
        String table = session.dialect().byPrimaryKey("delay_message", "m");
        for (Dialect.IdMatch match : session.dialect().matchIds(ids)) {
            session.update(
                    "UPDATE " + table + " SET " + assignments + " WHERE " + match.condition(),
                    match.arguments().toArray());
        }
    }

    static void delete(Session session, String table, List<UUID> ids) {
        session.dialect().deleteIds(session, table, ids);
    }

    static <T> List<T> select(
            Session session, String table, String columns, List<UUID> ids, String lock, Row.Reader<T> reader) {
        List<T> rows = new ArrayList<>();
        String start = "SELECT " + columns + " FROM " + session.dialect().byPrimaryKey(table, "m") + " WHERE ";
        for (Dialect.IdMatch match : session.dialect().matchIds(ids)) {
            rows.addAll(session.query(
                    start + match.condition() + " " + lock,
                    reader,
                    match.arguments().toArray()));
        }
        return rows;
    }

    private static <T> Map<UUID, T> byId(List<T> rows, Function<T, UUID> id) {
        Map<UUID, T> map = new LinkedHashMap<>(rows.size() * 2);
        rows.forEach(row -> map.put(id.apply(row), row));
        return map;
    }
}
