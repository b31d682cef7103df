package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.Set;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.util.StringUtils;

/** One connection, and the database's own account of how much was read on it. */
final class ReadMeter implements AutoCloseable {
    final DataSource dataSource;

    private final TestDatabase database;
    private final Connection connection;
    private final JdbcTemplate jdbc;
    private final Set<String> statements = new LinkedHashSet<>();

    ReadMeter(TestDatabase database, DataSource pool) throws SQLException {
        this.database = database;
        connection = pool.getConnection();
        connection.setAutoCommit(database != TestDatabase.POSTGRESQL);
        jdbc = new JdbcTemplate(new SingleConnectionDataSource(connection, true));
        Connection watched = (Connection) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("prepareStatement")) {
                        statements.add((String) arguments[0]);
                    }
                    // PostgreSQL keeps its counts for one transaction.
                    boolean keepOpen = database == TestDatabase.POSTGRESQL
                            && method.getName().equals("commit");
                    return keepOpen ? null : method.invoke(connection, arguments);
                });
        dataSource = new SingleConnectionDataSource(watched, true);
    }

    /** H2 counts no rows, so there every ordered read of a level has to be served by the order of its index. */
    void assertReadsFewerThan(int rows, Runnable work) {
        statements.clear();
        if (database != TestDatabase.H2) {
            long before = rowsRead();
            work.run();
            assertThat(rowsRead() - before).isBetween(1L, (long) rows);
            return;
        }
        work.run();
        assertThat(statements)
                .filteredOn(sql -> sql.contains("ORDER BY p."))
                .isNotEmpty()
                .allSatisfy(sql -> assertThat(StringUtils.countOccurrencesOf(plan(sql), "index sorted"))
                        .as(sql)
                        .isGreaterThanOrEqualTo(StringUtils.countOccurrencesOf(sql, "ORDER BY p.")));
    }

    private String plan(String sql) {
        return jdbc.query(open -> open.prepareStatement("EXPLAIN " + sql), (row, number) -> row.getString(1))
                .get(0);
    }

    private long rowsRead() {
        if (database == TestDatabase.POSTGRESQL) {
            return jdbc.queryForObject(
                    "SELECT SUM(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relname LIKE 'delay%'",
                    Long.class);
        }
        return jdbc.query("SHOW SESSION STATUS LIKE 'Handler_read%'", (row, number) -> row.getLong(2)).stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
