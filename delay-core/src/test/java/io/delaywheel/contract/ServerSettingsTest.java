package io.delaywheel.contract;

import static io.delaywheel.contract.Cases.SECOND;
import static io.delaywheel.contract.Cases.message;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.CancelOutcome;
import io.delaywheel.Due;
import io.delaywheel.EngineSettings;
import io.delaywheel.Scheduler;
import io.delaywheel.SchemaVersionException;
import io.delaywheel.engine.Engine;
import io.delaywheel.internal.schema.Compatibility;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

/** Settings that only one kind of server has. */
@Tag("ci")
class ServerSettingsTest {

    @Test
    void aPoolWithoutAutoCommitKeepsItsSchemaOnEveryConnection() throws SQLException {
        try (HikariDataSource admin = TestDatabase.POSTGRESQL.create();
                HikariDataSource host = Cases.poolBeside(admin, 2)) {
            JdbcTemplate jdbc = new JdbcTemplate(admin);
            jdbc.execute("CREATE SCHEMA shop");
            host.setAutoCommit(false);
            host.setSchema("shop");

            Engine.builder(host)
                    .open()
                    .scheduler()
                    .schedule(message("a", SECOND).build());

            try (Connection first = host.getConnection();
                    Connection second = host.getConnection()) {
                assertThat(first.getSchema()).isEqualTo(second.getSchema()).isEqualTo("shop");
            }
            assertThat(jdbc.queryForList(
                            "SELECT schemaname FROM pg_tables WHERE tablename = 'delay_message'", String.class))
                    .containsExactly("shop");
        }
    }

    @Test
    void aSchemaThatPostgreSqlWouldCutIsRefused() {
        Engine.Builder builder = Engine.builder(TestDatabase.POSTGRESQL.emptyWheel())
                .settings(EngineSettings.builder().schema("é".repeat(32)).build());

        assertThatIllegalArgumentException().isThrownBy(builder::open).withMessageContaining("63 bytes");
    }

    @Test
    void aCancelFromAnOutdatedSnapshotIsRightOrRetryableUnderSnapshotIsolation() {
        try (HikariDataSource host = Cases.poolBeside(TestDatabase.MARIADB.emptyWheel(), 2)) {
            host.setConnectionInitSql("SET SESSION innodb_snapshot_isolation = ON");
            Scheduler scheduler = Engine.builder(host)
                    .settings(Cases.settings().build())
                    .open()
                    .scheduler();
            scheduler.schedule(message("a", SECOND).name("n").build());

            try (OpenTransaction caller = new OpenTransaction(host)) {
                assertThat(caller.call(() -> scheduler.find("n"))).isPresent();
                scheduler.reschedule("n", Due.after(Duration.ofDays(1)), null);

                assertThat(caller.answerOrRetry(() -> scheduler.cancel("n")))
                        .isIn(CancelOutcome.CANCELLED, OpenTransaction.RETRY);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void theApplicationsSessionVariablesOutlastTheMigration(TestDatabase database) throws SQLException {
        try (HikariDataSource host = Cases.poolBeside(database.emptyWheel(), 2)) {
            host.setConnectionInitSql("SET @tenant = 7");

            Engine.builder(host).open().close();

            JdbcTemplate jdbc = new JdbcTemplate(host);
            try (OpenTransaction first = new OpenTransaction(host)) {
                assertThat(first.call(() -> jdbc.queryForObject("SELECT @tenant", Integer.class)))
                        .isEqualTo(jdbc.queryForObject("SELECT @tenant", Integer.class))
                        .isEqualTo(7);
            }
        }
    }

    @Test
    void aReadOnlyConnectionToTablesThatLackAnAdditionGivesUpAtOnce() {
        try (HikariDataSource old = TestDatabase.POSTGRESQL.create();
                HikariDataSource standby = Cases.poolBeside(old, 3)) {
            TestDatabase.POSTGRESQL.loadFirstFormat(old);
            standby.setConnectionInitSql("SET default_transaction_read_only = on");

            List<String> warnings = Logged.by(
                    Compatibility.class, () -> Engine.builder(standby).open().close());

            assertThat(warnings.get(0)).contains("may not create or change", "read-only");
        }
    }

    @Test
    void tablesMadeByHandFurtherDownTheSearchPathAreNotHiddenByNewOnes() {
        try (HikariDataSource host = TestDatabase.POSTGRESQL.create()) {
            new ResourceDatabasePopulator(
                            TestDatabase.POSTGRESQL.scripts("migrations").get(0))
                    .execute(host);
            new JdbcTemplate(host).execute("CREATE SCHEMA AUTHORIZATION CURRENT_USER");

            assertThatThrownBy(() -> Engine.builder(host).open())
                    .isInstanceOf(SchemaVersionException.class)
                    .hasMessageContainingAll("public", "Set schema");
            Engine.builder(host)
                    .settings(EngineSettings.builder().schema("public").build())
                    .open()
                    .close();
        }
    }
}
