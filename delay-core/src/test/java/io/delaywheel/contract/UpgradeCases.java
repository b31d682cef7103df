package io.delaywheel.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.EngineSettings;
import io.delaywheel.SchemaVersionException;
import io.delaywheel.engine.Engine;
import io.delaywheel.internal.schema.Addition;
import io.delaywheel.internal.schema.Compatibility;
import io.delaywheel.internal.tables.Store;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.Resource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

/** First starts, additions, and tables that are ahead of the code or behind it. */
abstract class UpgradeCases extends Cases {

    /** {@code -Dstarts.rounds=50} makes a longer trial of it. */
    private static final int ROUNDS = Integer.getInteger("starts.rounds", 1);

    UpgradeCases(TestDatabase database) {
        super(database);
    }

    @Test
    void instancesThatStartTogetherOnAnEmptyDatabaseAllStart() throws Exception {
        int instances = 5;
        ExecutorService threads = Executors.newFixedThreadPool(instances);
        try {
            for (int round = 0; round < ROUNDS; round++) {
                try (HikariDataSource empty = database.create()) {
                    jdbc = new JdbcTemplate(empty);
                    if (round % 2 == 0) {
                        jdbc.execute("CREATE TABLE orders (id INT)");
                    }
                    CyclicBarrier together = new CyclicBarrier(instances);
                    Callable<Store> start = () -> {
                        together.await();
                        return Store.open(empty, EngineSettings.DEFAULTS, clock);
                    };
                    for (Future<Store> started : threads.invokeAll(Collections.nCopies(instances, start))) {
                        assertThat(started.get().compatibility().has(Addition.INSTANCE_REVISION))
                                .isTrue();
                    }
                    assertThat(List.of(count("delay_wheel"), count("delay_lease")))
                            .containsExactly(1, 64);
                }
            }
        } finally {
            threads.shutdown();
        }
    }

    /** It may have died before the rows of a table, between two indexes, or before Flyway noted the script. */
    @ParameterizedTest
    @ValueSource(strings = {"INSERT INTO delay_lease", "CREATE INDEX delay_message_tag", ""})
    void theNextStartFinishesAScriptThatWasLeftHalfDone(String diedBefore) throws IOException {
        try (HikariDataSource host = database.create()) {
            String script = database.scripts("migrations").get(0).getContentAsString(UTF_8);
            apply(
                    host,
                    new ByteArrayResource(
                            script.substring(0, script.lastIndexOf(diedBefore)).getBytes(UTF_8)));

            assertThat(Logged.by(
                            Compatibility.class,
                            () -> Engine.builder(host)
                                    .settings(settings().build())
                                    .open()))
                    .filteredOn(line -> line.contains("V1__wheel.sql") && line.contains("delay_message_tag"))
                    .hasSize(diedBefore.isEmpty() ? 0 : 1);

            deliverOne(host, settings().migrate(true));

            assertThat(List.of(count("delay_wheel"), count("delay_lease"))).containsExactly(1, 64);
            assertThatThrownBy(() -> jdbc.execute("CREATE INDEX delay_message_tag ON delay_message (tag, id)"))
                    .hasStackTraceContaining(
                            database == TestDatabase.MYSQL || database == TestDatabase.MARIADB
                                    ? "Duplicate key name"
                                    : "already exists");
        }
    }

    @Test
    void aFailureThatFlywayHasRecordedNeedsNoRepair() {
        try (HikariDataSource host = database.create()) {
            database.loadFirstFormat(host);
            jdbc = new JdbcTemplate(host);
            jdbc.execute("DROP TABLE delay_adopted");
            assertThat(jdbc.update(quoted("UPDATE `delay_schema_history` SET `success` = FALSE WHERE `version` = '1'")))
                    .isOne();
            int messages = count("delay_message");

            Engine.builder(host).open().close();

            assertThat(count("delay_adopted")).isZero();
            assertThat(count("delay_message")).isPositive().isEqualTo(messages);
        }
    }

    @Test
    void scriptsMayBeAppliedByHandLateOrNeverAndMigrateBeSwitchedOnAfterwards() {
        try (HikariDataSource host = database.create()) {
            database.scripts("migrations").forEach(script -> apply(host, script));
            List<String> warnings = Logged.by(Compatibility.class, () -> deliverOne(host, settings()));
            assertThat(warnings).anyMatch(warning -> warning.contains("/V2__instance_revision.sql"));
            Store store = Store.open(host, settings().build(), clock);
            Runnable feature = () -> store.database()
                    .runGuarded(session -> store.compatibility().require(session, Addition.INSTANCE_REVISION));
            assertThatThrownBy(feature::run)
                    .isInstanceOf(SchemaVersionException.class)
                    .hasMessageContainingAll(
                            "Recording the revision", "io/delaywheel/additions/", "V2__instance_revision.sql");

            database.scripts("additions").forEach(script -> apply(host, script));

            feature.run();
            assertThat(Logged.by(
                            Compatibility.class,
                            () -> deliverOne(host, settings().migrate(true))))
                    .isEmpty();
            assertThat(Store.open(host, settings().build(), clock).wheelId()).isEqualTo(store.wheelId());
        }
    }

    @Test
    void laterAdditionsAreBorneAndALaterMigrationIsNot() {
        try (HikariDataSource host = database.create()) {
            jdbc = new JdbcTemplate(host);
            Engine.builder(host).open().close();
            jdbc.execute("ALTER TABLE delay_instance DROP COLUMN revision");
            jdbc.update(quoted("UPDATE `delay_addition_history` SET `version` = '999' WHERE `version` = '2'"));
            jdbc.execute("ALTER TABLE delay_message ADD COLUMN from_a_later_release INT");

            deliverOne(host, settings().migrate(true));

            jdbc.update(quoted("""
                    INSERT INTO `delay_schema_history` (`installed_rank`, `version`, `description`, `type`, `script`,
                        `installed_by`, `execution_time`, `success`) VALUES (9, '2', 'later', 'SQL', 'V2__later.sql', 'app', 1, TRUE)"""));
            assertThatThrownBy(() -> Engine.builder(host).open())
                    .isInstanceOf(SchemaVersionException.class)
                    .hasMessageContainingAll("version 2", "Upgrade Delaywheel");
        }
    }

    @Test
    void aRestoreFromBeforeAnAdditionStopsNoInstanceAndTheNextStartAddsItAgain() {
        try (HikariDataSource host = database.create()) {
            jdbc = new JdbcTemplate(host);
            use(stepped(host, settings().migrate(true)));
            send(message("restored", SECOND));
            engine.step();
            jdbc.update("DELETE FROM delay_instance");
            jdbc.execute("ALTER TABLE delay_instance DROP COLUMN revision");

            advance(SECOND);

            assertThat(outbox.texts()).containsExactly("restored");
            engine.close();
            assertThat(Store.open(host, EngineSettings.DEFAULTS, clock)
                            .compatibility()
                            .has(Addition.INSTANCE_REVISION))
                    .isTrue();
        }
    }

    @Test
    void anInstanceAnnouncesItsRevision() {
        engine.step();

        assertThat(jdbc.queryForList("SELECT revision FROM delay_instance", Integer.class))
                .containsExactly(Compatibility.REVISION);
    }

    @Test
    void aRunningInstanceStandsAsideWhileTheFormatIsNotItsOwn() {
        send(message("waits", SECOND));
        engine.step();
        jdbc.update("UPDATE delay_wheel SET format = 2");
        try {
            advance(SECOND);

            assertThat(outbox.published).isEmpty();
            assertThat(count("delay_lease WHERE owner IS NOT NULL")).isZero();
            assertThat(engine.faults()).singleElement().asString().contains("Upgrade Delaywheel");
            assertThatThrownBy(() -> send(message("refused", SECOND))).isInstanceOf(SchemaVersionException.class);
            assertThatThrownBy(() -> operations.pause(ORDERS)).isInstanceOf(SchemaVersionException.class);
        } finally {
            jdbc.update("UPDATE delay_wheel SET format = 1");
        }
        engine.step();

        assertThat(engine.faults()).isEmpty();
        assertThat(outbox.texts()).containsExactly("waits");
    }

    private void deliverOne(DataSource host, EngineSettings.Builder settings) {
        jdbc = new JdbcTemplate(host);
        outbox.published.clear();
        use(stepped(host, settings));
        send(message("m", Duration.ofDays(3)).name("n"));
        advance(Duration.ofDays(3));
        assertThat(outbox.texts()).containsExactly("m");
        engine.close();
    }

    private static void apply(DataSource host, Resource script) {
        new ResourceDatabasePopulator(script).execute(host);
    }

    /** Flyway's names are in lower case, which H2 keeps only between quotes. */
    private String quoted(String sql) {
        return sql.replace("`", database == TestDatabase.H2 ? "\"" : "");
    }
}
