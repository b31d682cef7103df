package io.delaywheel.benchmarks.rig;

import static java.util.Objects.requireNonNull;

import io.delaywheel.Destination;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** A scratch database, and what a run asks about it from outside the application. */
public final class Database implements AutoCloseable {

    /** Bytes on disk, over all tables. */
    public record Size(long tables, long indexes) {}

    private static final long PURGE_LIMIT_MILLIS = 15_000;

    private final String name;
    private final Vendor vendor;
    private final String url;
    private final Runnable drop;
    private final JdbcTemplate jdbc;

    Database(String name, Vendor vendor, String url, Runnable drop) {
        this.name = name;
        this.vendor = vendor;
        this.url = url;
        this.drop = drop;
        this.jdbc = new JdbcTemplate(new DriverManagerDataSource(url));
    }

    String name() {
        return name;
    }

    public String url() {
        return url;
    }

    /** Opens a connection for each call. */
    public JdbcTemplate jdbc() {
        return jdbc;
    }

    public long rows(String table) {
        return requireNonNull(jdbc.queryForObject("SELECT COUNT(*) FROM " + table, Long.class));
    }

    /** How many messages Delaywheel holds for a topic, and for those that add a dash and more to its name. */
    public long messagesFor(String topic) {
        String full = Destination.of(topic).topic();
        return requireNonNull(jdbc.queryForObject("""
                SELECT COUNT(*) FROM delay_message
                WHERE destination IN (SELECT id FROM delay_destination WHERE topic = ? OR topic LIKE ?)""", Long.class, full, full + "-%"));
    }

    /** Has deleted rows cleared away now, as the server would in its own time. */
    public void reclaim() {
        if (vendor == Vendor.POSTGRESQL) {
            jdbc.execute("VACUUM");
            return;
        }
        long deadline = System.currentTimeMillis() + PURGE_LIMIT_MILLIS;
        while (isPurging() && System.currentTimeMillis() < deadline) {
            Processes.sleep(200);
        }
    }

    /** InnoDB's purge cannot be called, and heartbeats keep its list from ever being empty. */
    private boolean isPurging() {
        return !jdbc.queryForList(
                        "SELECT 1 FROM information_schema.innodb_metrics WHERE name = 'trx_rseg_history_len' AND count > 50")
                .isEmpty();
    }

    public boolean isEmpty(String table) {
        return jdbc.queryForList("SELECT 1 FROM " + table + " LIMIT 1").isEmpty();
    }

    public Map<String, Long> rowsByTable() {
        Map<String, Long> rows = new TreeMap<>();
        tables().forEach(table -> rows.put(table, rows(table)));
        return rows;
    }

    public Size size() {
        String query = """
                SELECT SUM(pg_table_size(relid)), SUM(pg_indexes_size(relid)) FROM pg_stat_user_tables""";
        if (vendor != Vendor.POSTGRESQL) {
            // InnoDB reports the sizes of its last analysis.
            tables().forEach(table -> jdbc.execute("ANALYZE TABLE " + table));
            query = """
                    SELECT SUM(data_length), SUM(index_length) FROM information_schema.tables
                    WHERE table_schema = DATABASE()""";
        }
        return requireNonNull(jdbc.queryForObject(query, (row, index) -> new Size(row.getLong(1), row.getLong(2))));
    }

    private List<String> tables() {
        String schema = vendor == Vendor.POSTGRESQL ? "current_schema()" : "DATABASE()";
        return jdbc.queryForList(
                "SELECT table_name FROM information_schema.tables WHERE table_schema = " + schema, String.class);
    }

    @Override
    public void close() {
        drop.run();
    }
}
