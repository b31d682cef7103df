package io.delaywheel.contract;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.engine.Engine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

/** The four databases. The servers are those of {@code .ci/databases}; a system property such as {@code delay.mysql.url} names another. */
public enum TestDatabase {
    H2("jdbc:h2:mem:", "sa"),
    POSTGRESQL("jdbc:postgresql://127.0.0.1:25432/", "delay"),
    MYSQL("jdbc:mysql://127.0.0.1:23306/", "root"),
    MARIADB("jdbc:mariadb://127.0.0.1:23307/", "root");

    /** The tables that hold nothing once all work is finished. */
    static final List<String> WORK_TABLES = List.of(
            "delay_message",
            "delay_wheel_seconds",
            "delay_wheel_minutes",
            "delay_wheel_hours",
            "delay_wheel_days",
            "delay_stale_pointer",
            "delay_parked",
            "delay_series");

    private static final Map<TestDatabase, HikariDataSource> WHEELS = new EnumMap<>(TestDatabase.class);

    private final String url;
    private final String user;

    TestDatabase(String url, String user) {
        this.url = url;
        this.user = user;
    }

    /** A new database without tables, which is dropped when the pool closes. */
    public HikariDataSource create() {
        String name = "delay_test_" + UUID.randomUUID().toString().replace("-", "");
        administer("CREATE DATABASE " + name);
        HikariDataSource pool = new HikariDataSource() {
            @Override
            public void close() {
                super.close();
                administer(
                        "DROP DATABASE IF EXISTS " + name + (TestDatabase.this == POSTGRESQL ? " WITH (FORCE)" : ""));
            }
        };
        pool.setJdbcUrl(url() + name + (this == H2 ? ";DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=10000" : ""));
        pool.setUsername(user);
        pool.setMinimumIdle(1);
        pool.setMaximumPoolSize(16);
        return pool;
    }

    /** This JVM's migrated database, emptied. Open it with {@code migrate(false)}. */
    public HikariDataSource emptyWheel() {
        HikariDataSource pool = WHEELS.computeIfAbsent(this, unused -> {
            HikariDataSource created = create();
            Runtime.getRuntime().addShutdownHook(new Thread(created::close));
            Engine.builder(created).open().close();
            return created;
        });
        JdbcTemplate jdbc = new JdbcTemplate(pool);
        Stream.concat(
                        WORK_TABLES.stream(),
                        Stream.of(
                                "delay_instance",
                                "delay_destination",
                                "delay_schema",
                                "delay_flow",
                                "delay_stream",
                                "delay_adopted",
                                "delay_history",
                                "delay_ending",
                                "delay_outage",
                                "delay_bulk",
                                "delay_bulk_part",
                                "delay_checkpoint",
                                "delay_checkpoint_lease",
                                "delay_checkpoint_key"))
                .forEach(table -> jdbc.update("DELETE FROM " + table));
        jdbc.update("UPDATE delay_lease SET owner = NULL, recorded = epoch");
        return pool;
    }

    /** The product's scripts for this database, in the order of their numbers. */
    List<Resource> scripts(String set) {
        try {
            return Stream.of(new PathMatchingResourcePatternResolver()
                            .getResources("classpath*:io/delaywheel/" + set + "/" + folder() + "/V*.sql"))
                    .sorted(Comparator.comparing(Resource::getFilename))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Fills a new database as the first release left it. */
    void loadFirstFormat(DataSource empty) {
        new ResourceDatabasePopulator(
                        false, false, "UTF-8", new ClassPathResource("dumps/format-1/" + folder() + ".sql"))
                .execute(empty);
    }

    private String folder() {
        return this == MARIADB ? "mysql" : name().toLowerCase(Locale.ROOT);
    }

    private String url() {
        return System.getProperty("delay." + name().toLowerCase(Locale.ROOT) + ".url", url);
    }

    private void administer(String sql) {
        if (this == H2) {
            return;
        }
        try (Connection connection =
                        DriverManager.getConnection(url() + (this == POSTGRESQL ? "postgres" : ""), user, "");
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw new IllegalStateException("No " + this + " server at " + url() + ". Run .ci/databases start.", e);
        }
    }
}
