package io.delaywheel.internal.tables;

import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.jdbc.Table;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The statements of {@code delay_series}. */
public final class SeriesTable {

    /** How overdue an occurrence that is not stored yet must be for its series to count as behind. */
    public static final long BEHIND_MS = 5_000;

    private static final String NAME = SeriesRow.TABLE.name();
    private static final String UPDATE = "UPDATE delay_series SET "
            + Table.of(NAME, SeriesRow.VALUES).join(", ", column -> column.name() + " = ?") + " WHERE id = ?";

    private SeriesTable() {}

    public static Map<UUID, SeriesRow> read(Session session, List<UUID> ids) {
        return Messages.byId(
                Messages.select(session, NAME, SeriesRow.COLUMNS, ids, "", SeriesRow::read), SeriesRow::id);
    }

    /** Locks series, waiting for others' locks. A caller locks their messages first. */
    public static Map<UUID, SeriesRow> lock(Session session, List<UUID> ids) {
        return Messages.byId(
                Messages.select(session, NAME, SeriesRow.COLUMNS, ids, "FOR UPDATE", SeriesRow::read), SeriesRow::id);
    }

    /** Locks the series that have waited longest to be looked at, and steps over those that others hold. */
    public static List<SeriesRow> lockWaking(Session session, long nowMs, int limit) {
        return lockFirst(session, "wake", nowMs, limit);
    }

    /** As {@link #lockWaking}, for the series that owe an occurrence, whenever they wanted to be looked at. */
    public static List<SeriesRow> lockOwing(Session session, long nowMs, int limit) {
        return lockFirst(session, "due", nowMs, limit);
    }

    private static List<SeriesRow> lockFirst(Session session, String column, long nowMs, int limit) {
        return session.query(
                "SELECT %s FROM %s WHERE %s <= ? ORDER BY %3$s LIMIT ? FOR UPDATE SKIP LOCKED"
                        .formatted(SeriesRow.COLUMNS, session.dialect().byIndex(NAME, NAME + "_" + column), column),
                SeriesRow::read,
                nowMs,
                limit);
    }

    public static List<UUID> ids(Session session, UUID after, int limit) {
        return session.query("SELECT id FROM delay_series WHERE id > ? ORDER BY id LIMIT ?", Row::nextId, after, limit);
    }

    /** The series that are furthest behind, each with the due time that it owes. */
    public static List<Map.Entry<UUID, Long>> behind(Session session, long nowMs, int limit) {
        return session.query(
                "SELECT id, due FROM delay_series WHERE due < ? ORDER BY due LIMIT ?",
                row -> Map.entry(row.nextId(), row.nextLong()),
                nowMs - BEHIND_MS,
                limit);
    }

    public static void insert(Session session, List<SeriesRow> rows) {
        if (!rows.isEmpty()) {
            session.dialect()
                    .insertRows(
                            session,
                            SeriesRow.TABLE,
                            rows.stream().map(SeriesRow::values).toList());
        }
    }

    public static void update(Session session, List<SeriesRow> locked) {
        if (!locked.isEmpty()) {
            session.batch(UPDATE, locked.stream().map(SeriesRow::values).toList());
        }
    }

    public static void postpone(Session session, UUID id, long wakeMs) {
        session.update("UPDATE delay_series SET wake = ? WHERE id = ? AND wake < ?", wakeMs, id, wakeMs);
    }

    public static void delete(Session session, List<UUID> ids) {
        session.dialect().deleteIds(session, NAME, ids);
    }
}
