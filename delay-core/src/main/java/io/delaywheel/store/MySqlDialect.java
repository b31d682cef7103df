package io.delaywheel.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** MySQL and MariaDB, where ids and text are stored as bytes. */
final class MySqlDialect extends Dialect {

    /** Below the 1,000 values at which MariaDB turns a list into a join. */
    private static final int ROWS_PER_STATEMENT = 500;

    /** Leaves room for escaping under the smallest default {@code max_allowed_packet}, 16 MiB. */
    private static final long BYTES_PER_STATEMENT = 2 * 1024 * 1024;

    @Override
    String migrations() {
        return "mysql";
    }

    @Override
    String clockQuery() {
        return "SELECT TIMESTAMPDIFF(MICROSECOND, '1970-01-01 00:00:00', UTC_TIMESTAMP(6))";
    }

    @Override
    String shareLock() {
        return "LOCK IN SHARE MODE";
    }

    /** Under REPEATABLE READ, locking reads would lock the gaps that the application inserts into. */
    @Override
    void readCommitted(Session session) {
        session.update("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
    }

    @Override
    void guard(Session session, int idleLimitSeconds) {
        session.update("""
                SET @delay_wait = @@SESSION.wait_timeout, @delay_write = @@SESSION.net_write_timeout,
                    @delay_read = @@SESSION.net_read_timeout, @delay_lock = @@SESSION.innodb_lock_wait_timeout,
                    SESSION wait_timeout = %1$s, SESSION net_write_timeout = %1$s,
                    SESSION net_read_timeout = %1$s, SESSION innodb_lock_wait_timeout = 2""".formatted(idleLimitSeconds));
        readCommitted(session);
    }

    @Override
    void unguard(Session session) {
        session.update("""
                SET SESSION wait_timeout = @delay_wait, SESSION net_write_timeout = @delay_write,
                    SESSION net_read_timeout = @delay_read, SESSION innodb_lock_wait_timeout = @delay_lock""");
    }

    @Override
    void bind(PreparedStatement statement, int index, @Nullable Object value) throws SQLException {
        if (value instanceof UUID id) {
            statement.setBytes(index, Ids.toBytes(id));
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
        return bytes == null ? null : Ids.fromBytes(bytes);
    }

    @Override
    @Nullable
    String readText(ResultSet result, int column) throws SQLException {
        byte[] bytes = result.getBytes(column);
        return bytes == null ? null : new String(bytes, UTF_8);
    }

    /** MySQL's information schema may answer with the number of a day ago. */
    @Override
    long estimateRows(Session session, String table) {
        return session.first("EXPLAIN FORMAT=TRADITIONAL SELECT * FROM " + table, row -> row.longOf("rows"))
                .orElse(0L);
    }

    /** On a small table the optimizer would rather scan, and a scan waits for every uncommitted row that it meets. */
    @Override
    String byPrimaryKey(String table, String alias) {
        return table + " " + alias + " FORCE INDEX (PRIMARY)";
    }

    /** Only the multi-table form takes an index hint. */
    @Override
    String deleteFrom(String table) {
        return "DELETE " + table + " FROM " + table + " FORCE INDEX (PRIMARY)";
    }

    @Override
    List<IdMatch> matchIds(List<UUID> ids) {
        return Chunks.of(ids, ROWS_PER_STATEMENT).stream()
                .map(chunk -> new IdMatch("id IN (" + Chunks.repeat("?", ", ", chunk.size()) + ")", chunk))
                .toList();
    }

    @Override
    void insertRows(Session session, Table table, List<Object[]> rows) {
        for (List<Object[]> chunk : Chunks.ofRows(rows, ROWS_PER_STATEMENT, BYTES_PER_STATEMENT)) {
            session.update(
                    table.insertInto() + " VALUES " + Chunks.repeat(table.placeholders(), ", ", chunk.size()),
                    Chunks.flatten(chunk));
        }
    }

    /** A list of alternatives is checked again for every row found, so it is kept short. */
    @Override
    void deleteRows(Session session, Table key, List<Object[]> rows) {
        for (List<Object[]> chunk : Chunks.of(rows, 100)) {
            session.update(
                    deleteFrom(key.name()) + " WHERE "
                            + Chunks.repeat("(" + key.matchOne() + ")", " OR ", chunk.size()),
                    Chunks.flatten(chunk));
        }
    }
}
