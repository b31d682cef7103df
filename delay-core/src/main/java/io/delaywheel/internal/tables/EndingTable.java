package io.delaywheel.internal.tables;

import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.jdbc.Table;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;

/**
 * The writes to {@code delay_ending}. Rows are found by a plain read and deleted by key, since on MySQL a caller's
 * delete through an index would lock the gaps that deliveries insert into.
 */
public final class EndingTable {

    private static final Table KEY = Table.of("delay_ending", "ended BIGINT, id UUID");
    private static final int ERASED_AT_ONCE = 1_000;

    /** The place of an ending in the order of time. */
    public record Key(long endedMs, UUID id) {

        public static final Key FIRST = new Key(Long.MIN_VALUE, Ids.ZERO);

        static Key read(Row row) throws SQLException {
            return new Key(row.nextLong(), row.nextId());
        }
    }

    private EndingTable() {}

    public static void insert(Session session, List<EndingRow> rows) {
        if (!rows.isEmpty()) {
            session.dialect()
                    .insertRows(
                            session,
                            EndingRow.TABLE,
                            rows.stream().map(EndingRow::values).toList());
        }
    }

    /** Deletes the endings of a tag. */
    public static void eraseTag(Session session, String tag) {
        String sql = "SELECT ended, id FROM %s WHERE tag = ? AND ended >= ? AND (ended > ? OR id > ?) %s LIMIT %s"
                .formatted(
                        session.dialect().byIndex(KEY.name(), "delay_ending_tag"),
                        session.dialect().orderBy("tag", "ended, id"),
                        ERASED_AT_ONCE);
        Key after = Key.FIRST;
        while (true) {
            List<Key> keys = session.query(sql, Key::read, tag, after.endedMs(), after.endedMs(), after.id());
            delete(session, keys);
            if (keys.size() < ERASED_AT_ONCE) {
                return;
            }
            after = keys.get(keys.size() - 1);
        }
    }

    /** Deletes the endings of some messages. */
    public static void erase(Session session, List<UUID> ids) {
        delete(
                session,
                session.queryEach(
                        "SELECT ended, id FROM delay_ending WHERE %s",
                        session.dialect().matchIds(ids), Key::read));
    }

    /** Deletes the oldest endings of a period, stepping over those that a caller is erasing, and returns them in order. */
    public static List<Key> prune(Session session, Key after, long beforeMs, int limit) {
        List<Key> keys = session.query(
                "SELECT ended, id FROM " + session.dialect().byPrimaryKey(KEY.name(), "e")
                        + " WHERE ended >= ? AND (ended > ? OR id > ?) AND ended < ? ORDER BY ended, id LIMIT ?",
                Key::read,
                after.endedMs(),
                after.endedMs(),
                after.id(),
                beforeMs,
                limit);
        if (!keys.isEmpty()) {
            session.dialect().deleteFreeRows(session, KEY, values(keys));
        }
        return keys;
    }

    private static void delete(Session session, List<Key> keys) {
        if (!keys.isEmpty()) {
            session.dialect().deleteRows(session, KEY, values(keys));
        }
    }

    private static List<Object[]> values(List<Key> keys) {
        return keys.stream().map(key -> new Object[] {key.endedMs(), key.id()}).toList();
    }
}
