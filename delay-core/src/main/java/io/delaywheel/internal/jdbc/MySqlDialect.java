package io.delaywheel.internal.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.uuid.impl.UUIDUtil;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** MySQL and MariaDB, where ids and text are stored as bytes. */
final class MySqlDialect extends Dialect {

    /** Below the 1,000 values at which MariaDB turns a list into a join. */
    private static final int ROWS_PER_STATEMENT = 500;

    private static final int KEYS_PER_STATEMENT = 5_000;

    /** Leaves room for escaping under the smallest default {@code max_allowed_packet}, 16 MiB. */
    private static final long BYTES_PER_STATEMENT = 2 * 1024 * 1024;

    private static final int RECORD_HAS_CHANGED = 1020;

    @Override
    public Kind kind() {
        return Kind.MYSQL;
    }

    @Override
    String clockQuery() {
        return "SELECT TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', UTC_TIMESTAMP(6))";
    }

    @Override
    public String shareLock() {
        return "LOCK IN SHARE MODE";
    }

    /**
     * Under REPEATABLE READ, locking reads would lock the gaps that the application inserts into. The level is that of
     * the next transaction, and drivers skip the commit of one that never began. So it is begun here, or the level
     * could pass on to the application's.
     */
    @Override
    Undo readCommitted(Session session) {
        session.update("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
        session.update("START TRANSACTION");
        return Undo.NOTHING;
    }

    @Override
    void guard(Session session, int idleLimitSeconds, Consumer<Undo> afterwards) {
        session.update("""
                SET @delay_wait = @@SESSION.wait_timeout, @delay_write = @@SESSION.net_write_timeout,
                @delay_read = @@SESSION.net_read_timeout, @delay_lock = @@SESSION.innodb_lock_wait_timeout,
                SESSION wait_timeout = %1$s, SESSION net_write_timeout = %1$s,
                SESSION net_read_timeout = %1$s, SESSION innodb_lock_wait_timeout = 2""".formatted(idleLimitSeconds));
        afterwards.accept(() -> session.update("""
                SET SESSION wait_timeout = @delay_wait, SESSION net_write_timeout = @delay_write,
                SESSION net_read_timeout = @delay_read, SESSION innodb_lock_wait_timeout = @delay_lock"""));
        super.guard(session, idleLimitSeconds, afterwards);
    }

    /** MariaDB raises it under {@code innodb_snapshot_isolation}. */
    @Override
    boolean isOutdatedSnapshot(SQLException error) {
        return error.getErrorCode() == RECORD_HAS_CHANGED;
    }

    @Override
    void bind(PreparedStatement statement, int index, @Nullable Object value) throws SQLException {
        if (value instanceof UUID id) {
            statement.setBytes(index, UUIDUtil.asByteArray(id));
        } else if (value instanceof String text) {
            statement.setBytes(index, text.getBytes(UTF_8));
        } else {
            statement.setObject(index, value);
        }
    }

    @Override
    @Nullable
    UUID readId(ResultSet result, int column) throws SQLException {
        byte[] bytes = result.getBytes(column);
        return bytes == null ? null : UUIDUtil.uuid(bytes);
    }

    @Override
    @Nullable
    String readText(ResultSet result, int column) throws SQLException {
        byte[] bytes = result.getBytes(column);
        return bytes == null ? null : new String(bytes, UTF_8);
    }

    /** MySQL's information schema may answer with the number of a day ago. */
    @Override
    public long estimateRows(Session session, String table) {
        return session.first("EXPLAIN FORMAT=TRADITIONAL SELECT * FROM " + table, row -> row.longOf("rows"))
                .orElse(0L);
    }

    /** On a small table the optimizer would rather scan, and a scan waits for every uncommitted row that it meets. */
    @Override
    public String byPrimaryKey(String table, String alias) {
        return table + " " + alias + " FORCE INDEX (PRIMARY)";
    }

    @Override
    public void deleteIds(Session session, String table, List<UUID> ids) {
        deleteRows(
                session,
                Table.of(table, "id UUID"),
                ids.stream().map(id -> new Object[] {id}).toList());
    }

    @Override
    public List<IdMatch> matchIds(List<UUID> ids) {
        return Chunks.of(ids, ROWS_PER_STATEMENT).stream()
                .map(chunk -> new IdMatch("id IN (" + Chunks.repeat("?", ", ", chunk.size()) + ")", chunk))
                .toList();
    }

    @Override
    public List<IdMatch> matchNumbers(String column, List<Long> values) {
        return Chunks.of(values, ROWS_PER_STATEMENT).stream()
                .map(chunk -> new IdMatch(column + " IN (" + Chunks.repeat("?", ", ", chunk.size()) + ")", chunk))
                .toList();
    }

    @Override
    public void insertRows(Session session, Table table, List<Object[]> rows) {
        insertRows(session, table, rows, "");
    }

    @Override
    public void upsertRows(Session session, Table table, int keyColumns, List<Object[]> rows) {
        insertRows(
                session,
                table,
                rows,
                " ON DUPLICATE KEY UPDATE "
                        + table.after(keyColumns)
                                .join(", ", column -> column.name() + " = VALUES(" + column.name() + ")"));
    }

    @Override
    public boolean isReadOnly(Session session) {
        return super.isReadOnly(session)
                || session.first("SELECT CAST(@@read_only AS CHAR) IN ('1', 'ON')", Row::nextBoolean)
                        .orElseThrow();
    }

    @Override
    Undo limitWaits(Session session, int silenceSeconds, int lockSeconds) {
        // A transaction may set it twice, and the value from before the first must come back.
        String silence = "CAST(COALESCE(@delay_silence, @@SESSION.wait_timeout) AS UNSIGNED)";
        String lock = "CAST(COALESCE(@delay_patience, @@SESSION.innodb_lock_wait_timeout) AS UNSIGNED)";
        session.update(
                "SET @delay_silence = %s, @delay_patience = %s, SESSION wait_timeout = %s, SESSION innodb_lock_wait_timeout = %s"
                        .formatted(silence, lock, silenceSeconds, lockSeconds));
        return () -> session.update(
                "SET SESSION wait_timeout = %s, SESSION innodb_lock_wait_timeout = %s, @delay_silence = NULL, @delay_patience = NULL"
                        .formatted(silence, lock));
    }

    private static void insertRows(Session session, Table table, List<Object[]> rows, String ending) {
        for (List<Object[]> chunk : Chunks.ofRows(rows, ROWS_PER_STATEMENT, BYTES_PER_STATEMENT)) {
            session.update(
                    table.insertInto() + " VALUES " + Chunks.repeat(table.placeholders(), ", ", chunk.size()) + ending,
                    Chunks.flatten(chunk));
        }
    }

    @Override
    public void deleteRows(Session session, Table key, List<Object[]> rows) {
        String sql = "DELETE " + key.name() + " FROM " + keys(key) + " k " + joinTo(key);
        for (List<Object[]> chunk : Chunks.of(rows, KEYS_PER_STATEMENT)) {
            session.update(sql, json(chunk));
        }
    }

    @Override
    public void deleteFreeRows(Session session, Table key, List<Object[]> rows) {
        // MySQL takes no locking clause beside a JSON_TABLE, and the limit keeps that in its own query.
        String sql = "SELECT k.place FROM (SELECT * FROM " + keys(key) + " j LIMIT " + KEYS_PER_STATEMENT + ") k "
                + joinTo(key) + " FOR UPDATE SKIP LOCKED";
        for (List<Object[]> chunk : Chunks.of(rows, KEYS_PER_STATEMENT)) {
            deleteRows(session, key, session.query(sql, row -> chunk.get(row.nextInt() - 1), json(chunk)));
        }
    }

    private static String keys(Table key) {
        String columns = key.join(
                ", ",
                column -> "%s %s PATH '$[%s]'"
                        .formatted(
                                column.name(),
                                column.type() == Table.Type.UUID ? "CHAR(32)" : column.type(),
                                key.columns().indexOf(column)));
        return "JSON_TABLE(CONVERT(? USING utf8mb4), '$[*]' COLUMNS (place FOR ORDINALITY, " + columns + "))";
    }

    /** A join that starts from the keys {@code k}. Given a list, the optimizer scans a small table in spite of any hint. */
    private static String joinTo(Table key) {
        return "STRAIGHT_JOIN " + key.name() + " FORCE INDEX (PRIMARY) ON "
                + key.join(
                        " AND ",
                        column -> key.name() + "." + column.name() + " = "
                                + (column.type() == Table.Type.UUID ? "UNHEX(k." : "(k.") + column.name() + ")");
    }

    private static String json(List<Object[]> keys) {
        return keys.stream().map(MySqlDialect::json).collect(Collectors.joining(",", "[", "]"));
    }

    /** A key holds only ids and numbers. */
    private static String json(Object[] key) {
        return Arrays.stream(key)
                .map(value -> value instanceof UUID id
                        ? '"' + HexFormat.of().formatHex(UUIDUtil.asByteArray(id)) + '"'
                        : value.toString())
                .collect(Collectors.joining(",", "[", "]"));
    }

    @Override
    public String byIndex(String table, String index) {
        return table + " FORCE INDEX (" + index + ")";
    }
}
