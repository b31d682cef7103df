package io.delaywheel.internal.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.delaywheel.internal.Text;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** PostgreSQL, where many rows travel as one array per column. */
public final class PostgresDialect extends Dialect {

    private static final String READ_COMMITTED = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED";

    private static final int MAX_NAME_BYTES = 63;

    @Override
    public Kind kind() {
        return Kind.POSTGRESQL;
    }

    @Override
    String clockQuery() {
        return "SELECT (EXTRACT(EPOCH FROM clock_timestamp()) * 1000000)::bigint";
    }

    @Override
    public String shareLock() {
        return "FOR SHARE";
    }

    @Override
    void checkSetUp(Session session, @Nullable String schema) {
        // The server would cut a longer name, and then not find it again.
        if (schema != null && schema.getBytes(UTF_8).length > MAX_NAME_BYTES) {
            throw new IllegalArgumentException("The setting schema is " + Text.quote(schema) + ". Shorten it to the "
                    + MAX_NAME_BYTES + " bytes that PostgreSQL allows.");
        }
    }

    @Override
    public boolean isReadOnly(Session session) {
        return super.isReadOnly(session)
                || session.first("SELECT current_setting('transaction_read_only') = 'on'", Row::nextBoolean)
                        .orElseThrow();
    }

    @Override
    Undo readCommitted(Session session) {
        session.update(READ_COMMITTED);
        return Undo.NOTHING;
    }

    /**
     * Also leaves the planner nothing but index scans. The tables swing between empty and huge faster than their
     * statistics do, and every statement of the engine is written for an index.
     */
    @Override
    void guard(Session session, int idleLimitSeconds, Consumer<Undo> afterwards) {
        session.jdbc("guard the transaction", connection -> {
            try (PreparedStatement statement = connection.prepareStatement(READ_COMMITTED + ";" + """
                    SELECT set_config('idle_in_transaction_session_timeout', ?, true),
                           set_config('lock_timeout', '2s', true), set_config('jit', 'off', true),
                           set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
                           set_config('enable_sort', 'off', true), set_config('max_parallel_workers_per_gather', '0', true),
                           set_config('plan_cache_mode', 'force_generic_plan', true)""")) {
                statement.setString(1, idleLimitSeconds + "s");
                return statement.execute();
            }
        });
    }

    @Override
    public void insertRows(Session session, Table table, List<Object[]> rows) {
        for (List<Object[]> chunk : chunks(rows)) {
            session.update(table.insertInto() + " SELECT * FROM " + unnest(table), columns(session, table, chunk));
        }
    }

    /**
     * Inserts rows in their order, and reads what the statements return.
     *
     * @param ending the clauses that follow the rows, the last of which is RETURNING
     */
    public static <T> List<T> insertReturning(
            Session session, Table table, List<Object[]> rows, String ending, Row.Reader<T> reader) {
        String sql = table.insertInto() + " SELECT * FROM " + unnest(table) + " " + ending;
        return chunks(rows).stream()
                .flatMap(chunk -> session.query(sql, reader, columns(session, table, chunk)).stream())
                .toList();
    }

    @Override
    public void upsertRows(Session session, Table table, int keyColumns, List<Object[]> rows) {
        String sql = "%s SELECT * FROM %s ON CONFLICT (%s) DO UPDATE SET %s"
                .formatted(
                        table.insertInto(),
                        unnest(table),
                        table.first(keyColumns).join(", ", Table.Column::name),
                        table.after(keyColumns).join(", ", column -> column.name() + " = EXCLUDED." + column.name()));
        chunks(rows).forEach(chunk -> session.update(sql, columns(session, table, chunk)));
    }

    @Override
    Undo limitWaits(Session session, int silenceSeconds, int lockSeconds) {
        session.update("SET LOCAL idle_in_transaction_session_timeout = '%ss'; SET LOCAL lock_timeout = '%ss'"
                .formatted(silenceSeconds, lockSeconds));
        return Undo.NOTHING;
    }

    private static List<List<Object[]>> chunks(List<Object[]> rows) {
        return Chunks.ofRows(rows, 5_000, 8 * 1024 * 1024);
    }

    @Override
    public void deleteRows(Session session, Table key, List<Object[]> rows) {
        deleteRows(session, key, rows, "");
    }

    @Override
    public void deleteFreeRows(Session session, Table key, List<Object[]> rows) {
        deleteRows(session, key, rows, "FOR UPDATE SKIP LOCKED");
    }

    /** A join would leave the planner free to scan a table that it believes to be empty. */
    private static void deleteRows(Session session, Table key, List<Object[]> rows, String lock) {
        String sql = """
                DELETE FROM %1$s WHERE ctid = ANY(ARRAY(
                    SELECT (SELECT p.ctid FROM %1$s p WHERE %2$s %5$s) FROM %3$s k (%4$s)))""".formatted(
                        key.name(),
                        key.join(" AND ", column -> "p." + column.name() + " = k." + column.name()),
                        unnest(key),
                        key.join(", ", Table.Column::name),
                        lock);
        session.update(sql, columns(session, key, rows));
    }

    @Override
    public boolean insertIfAbsent(Session session, Table table, @Nullable Object... row) {
        return session.update(table.insertOne() + " ON CONFLICT DO NOTHING", row) == 1;
    }

    /** A crash resets the running count, which then holds only the change until the next vacuum or analysis. */
    @Override
    public long estimateRows(Session session, String table) {
        return session.first("""
                SELECT n_live_tup + CASE WHEN vacuum_count + autovacuum_count + analyze_count + autoanalyze_count = 0
                                         THEN GREATEST(reltuples, 0)::bigint ELSE 0 END
                FROM pg_stat_all_tables JOIN pg_class c ON c.oid = relid WHERE relid = ?::regclass""", Row::nextLong, session.qualify(table)).orElse(0L);
    }

    /** About how many deleted rows some tables keep, without reading them. */
    public static long estimateDeadRows(Session session, List<String> tables) {
        return session.first(
                        "SELECT " + Chunks.repeat("pg_stat_get_dead_tuples(?::regclass)", " + ", tables.size()),
                        Row::nextLong,
                        tables.stream().map(session::qualify).toArray())
                .orElseThrow();
    }

    @Override
    void bind(PreparedStatement statement, int index, @Nullable Object value) throws SQLException {
        if (value instanceof UUID[] ids) {
            // Ids need no escaping, and the driver's own arrays spend most of their time on it.
            statement.setObject(
                    index,
                    Arrays.stream(ids).map(UUID::toString).collect(Collectors.joining(",", "{", "}")),
                    Types.OTHER);
        } else {
            statement.setObject(index, value);
        }
    }

    private static String unnest(Table table) {
        return "unnest(" + table.join(", ", column -> "?::" + column.type() + "[]") + ")";
    }

    private static Object[] columns(Session session, Table table, List<Object[]> rows) {
        return session.jdbc("build arrays", connection -> {
            Object[] arrays = new Object[table.columns().size()];
            for (int column = 0; column < arrays.length; column++) {
                Table.Type type = table.columns().get(column).type();
                Object[] values =
                        switch (type) {
                            case UUID -> new UUID[rows.size()];
                            case BIGINT -> new Long[rows.size()];
                            case INT -> new Integer[rows.size()];
                            case TEXT -> new String[rows.size()];
                            case BYTEA -> new byte[rows.size()][];
                        };
                for (int row = 0; row < values.length; row++) {
                    values[row] = rows.get(row)[column];
                }
                arrays[column] = connection.createArrayOf(type.name().toLowerCase(Locale.ROOT), values);
            }
            return arrays;
        });
    }
}
