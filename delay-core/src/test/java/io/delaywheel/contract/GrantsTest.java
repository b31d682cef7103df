package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.EngineSettings;
import io.delaywheel.MessageQuery;
import io.delaywheel.SchemaVersionException;
import io.delaywheel.engine.Engine;
import io.delaywheel.internal.schema.Compatibility;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.init.ScriptUtils;

/** Runs the manual's grants, and then a wheel as a user who has nothing else. */
@Tag("ci")
class GrantsTest {
    private final String user = "app_" + UUID.randomUUID().toString().substring(0, 8);

    @ParameterizedTest
    @CsvSource({
        "POSTGRESQL, true, HIKARI",
        "POSTGRESQL, false, HIKARI",
        "MYSQL, true, HIKARI",
        "MYSQL, true, DRUID",
        "MYSQL, false, HIKARI",
        "MARIADB, true, HIKARI",
        "MARIADB, true, DRUID",
        "MARIADB, false, HIKARI"
    })
    void theManualsGrantsAreEnough(TestDatabase database, boolean migrate, TestPool kind)
            throws IOException, SQLException {
        boolean postgres = database == TestDatabase.POSTGRESQL;
        String account = postgres ? user : user + "@localhost";
        try (HikariDataSource admin = database.create()) {
            JdbcTemplate jdbc = new JdbcTemplate(admin);
            String schema = postgres ? "delay" : jdbc.queryForObject("SELECT DATABASE()", String.class);
            jdbc.execute("CREATE USER " + account);
            try {
                if (postgres) {
                    jdbc.execute("CREATE SCHEMA delay");
                }
                if (!migrate) {
                    applyByHand(admin, postgres, schema);
                }
                for (String grant : grants(postgres ? "PostgreSQL" : "MySQL and MariaDB", migrate)) {
                    jdbc.execute(grant.replace("delay.*", schema + ".*").replace("TO app;", "TO " + account));
                }
                deliver(
                        kind,
                        admin.getJdbcUrl(),
                        EngineSettings.builder().schema(schema).migrate(migrate).build());
            } finally {
                if (postgres) {
                    jdbc.execute("DROP OWNED BY " + account);
                }
                jdbc.execute("DROP USER " + account);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"MYSQL, INDEX", "MARIADB, INDEX", "MYSQL, CREATE"})
    void aStartThatLacksAGrantSaysWhichAndTheNextFinishesTheJob(TestDatabase database, String lacking)
            throws SQLException {
        String account = user + "@localhost";
        try (HikariDataSource admin = database.create()) {
            JdbcTemplate jdbc = new JdbcTemplate(admin);
            String tables = jdbc.queryForObject("SELECT DATABASE()", String.class) + ".*";
            jdbc.execute("CREATE USER " + account);
            try {
                jdbc.execute(
                        "GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, INDEX ON " + tables + " TO " + account);
                jdbc.execute("REVOKE " + lacking + " ON " + tables + " FROM " + account);
                assertThatThrownBy(() -> deliver(TestPool.HIKARI, admin.getJdbcUrl(), EngineSettings.DEFAULTS))
                        .isInstanceOf(SchemaVersionException.class)
                        .hasMessageContainingAll(lacking + " command denied", "Grant it");

                jdbc.execute("GRANT " + lacking + " ON " + tables + " TO " + account);

                deliver(TestPool.HIKARI, admin.getJdbcUrl(), EngineSettings.DEFAULTS);
            } finally {
                jdbc.execute("DROP USER " + account);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"POSTGRESQL", "MYSQL"})
    void aUserWhoMayNotExtendTheTablesOfAnEarlierReleaseStillDelivers(TestDatabase database) throws SQLException {
        boolean postgres = database == TestDatabase.POSTGRESQL;
        String account = postgres ? user : user + "@localhost";
        try (HikariDataSource admin = database.create()) {
            JdbcTemplate jdbc = new JdbcTemplate(admin);
            database.loadFirstFormat(admin);
            TestDatabase.WORK_TABLES.stream()
                    .filter(table -> !table.equals("delay_series"))
                    .forEach(table -> jdbc.update("DELETE FROM " + table));
            jdbc.execute("CREATE USER " + account);
            try {
                jdbc.execute("GRANT SELECT, INSERT, UPDATE, DELETE ON "
                        + (postgres
                                ? "ALL TABLES IN SCHEMA public"
                                : jdbc.queryForObject("SELECT DATABASE()", String.class) + ".*")
                        + " TO " + account);
                List<String> warnings = Logged.by(
                        Compatibility.class,
                        () -> assertThatCode(
                                        () -> deliver(TestPool.HIKARI, admin.getJdbcUrl(), EngineSettings.DEFAULTS))
                                .doesNotThrowAnyException());

                assertThat(String.join(" ", warnings)).contains("Grant it", "V2__instance_revision.sql");
            } finally {
                if (postgres) {
                    jdbc.execute("DROP OWNED BY " + account);
                }
                jdbc.execute("DROP USER " + account);
            }
        }
    }

    private static void applyByHand(HikariDataSource admin, boolean postgres, String schema) throws SQLException {
        try (Connection connection = admin.getConnection()) {
            connection.setSchema(schema);
            TestDatabase database = postgres ? TestDatabase.POSTGRESQL : TestDatabase.MYSQL;
            for (String scripts : List.of("migrations", "additions")) {
                database.scripts(scripts).forEach(script -> ScriptUtils.executeSqlScript(connection, script));
            }
        }
    }

    private static List<String> grants(String product, boolean migrate) throws IOException {
        List<String> manual = Files.readAllLines(Path.of("../docs/operations.md"));
        return (migrate ? List.of("run", "migrate") : List.of("run"))
                .stream()
                        .flatMap(purpose -> manual.stream()
                                .dropWhile(line -> !line.equals("-- " + product + ", to " + purpose))
                                .skip(1)
                                .takeWhile(line -> line.startsWith("GRANT")))
                        .toList();
    }

    private void deliver(TestPool kind, String url, EngineSettings settings) throws SQLException {
        StepClock clock = new StepClock();
        Outbox outbox = new Outbox();
        try (TestPool.Opened pool = kind.open(url, user, true, 4)) {
            try (Engine engine = Engine.builder(pool.dataSource())
                    .settings(settings)
                    .clock(clock)
                    .publisher(outbox)
                    .open()) {
                engine.scheduler()
                        .schedule(Cases.message("granted", Duration.ofDays(3)).build());
                engine.operations().limitRate(Cases.ORDERS, 10);
                assertThat(engine.inspection()
                                .search(MessageQuery.ALL, null, 10)
                                .messages())
                        .hasSize(1);

                clock.advance(Duration.ofDays(3));
                engine.step();

                assertThat(outbox.texts()).containsExactly("granted");
                assertThat(engine.inspection().status().ownShards()).isEqualTo(64);
            }
        }
    }
}
