package io.delaywheel.contract;

import static io.delaywheel.contract.Cases.SECOND;
import static io.delaywheel.contract.Cases.message;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.Inspection;
import io.delaywheel.WheelStatus.OldSnapshot;
import io.delaywheel.engine.Engine;
import io.delaywheel.internal.admin.SmallBudget;
import java.time.Duration;
import java.util.Collections;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.TransactionDefinition;

/** A report keeps a snapshot open, and another user, who has only the manual's grants, reads the status. */
@Tag("ci")
class OldSnapshotTest {

    private static final Duration MINUTE = Duration.ofMinutes(1);

    private final String user = "app_" + UUID.randomUUID().toString().substring(0, 8);
    private final StepClock clock = new StepClock();

    private record Wheel(HikariDataSource admin, JdbcTemplate jdbc, Tap app, Inspection inspection) {}

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL", "MARIADB"})
    void itIsReportedWhileItIsOldAndManyRowsWaitForIt(TestDatabase database) {
        boolean postgres = database == TestDatabase.POSTGRESQL;
        withWheel(database, true, wheel -> {
            try (OpenTransaction report =
                    new OpenTransaction(wheel.admin(), TransactionDefinition.ISOLATION_REPEATABLE_READ)) {
                String id = report.call(() -> wheel.jdbc()
                        .queryForObject(
                                "SELECT " + (postgres ? "pg_backend_pid()" : "CONNECTION_ID()") + " FROM delay_wheel",
                                String.class));
                assertThat(afterAMinute(wheel)).isNull();
                assertThat(afterAMinute(wheel)).as("with few deleted rows").isNull();

                OldSnapshot found = paced().until(
                                () -> {
                                    deliverABurst(wheel);
                                    return afterAMinute(wheel);
                                },
                                Objects::nonNull);

                assertThat(found.holder()).isEqualTo((postgres ? "process " : "connection ") + id);
                assertThat(found.age()).isBetween(MINUTE, Duration.ofHours(1));
                assertThat(found.deadRows()).isGreaterThanOrEqualTo(SmallBudget.DEAD_ROWS);
                assertThat(SmallBudget.inspection(wheel.app(), clock).status().oldSnapshot())
                        .as("before it has been watched for a minute")
                        .isNull();
            }
            paced().until(() -> wheel.inspection().status().oldSnapshot() == null);
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL", "MARIADB"})
    void aUserWhoMayNotSeeTransactionsGetsAStatusAndSeldomAsks(TestDatabase database) {
        withWheel(database, false, wheel -> {
            AtomicInteger asked = new AtomicInteger();
            wheel.app().beforeStatement =
                    sql -> asked.addAndGet(sql.contains("pg_stat_activity") || sql.contains("innodb_trx") ? 1 : 0);

            paced().until(() -> {
                deliverABurst(wheel);
                return afterAMinute(wheel) == null && asked.get() > 0;
            });

            assertThat(afterAMinute(wheel)).isNull();
            assertThat(asked).hasValue(1);
        });
    }

    /** InnoDB renews its list of transactions only after 100 ms without a reader, and PostgreSQL's counts lag a second. */
    private static ConditionFactory paced() {
        return await().pollInSameThread().pollInterval(Duration.ofMillis(200)).atMost(Duration.ofSeconds(60));
    }

    private OldSnapshot afterAMinute(Wheel wheel) {
        clock.advance(MINUTE);
        return wheel.inspection().status().oldSnapshot();
    }

    private void deliverABurst(Wheel wheel) {
        try (Engine engine = Engine.builder(wheel.admin())
                .settings(Cases.settings().build())
                .clock(clock)
                .publisher(new Outbox())
                .open()) {
            engine.scheduler()
                    .scheduleAll(Collections.nCopies(
                            SmallBudget.DEAD_ROWS, message("m", SECOND).build()));
            clock.advance(SECOND);
            engine.step();
        }
    }

    private void withWheel(TestDatabase database, boolean seesTransactions, Consumer<Wheel> test) {
        boolean postgres = database == TestDatabase.POSTGRESQL;
        String account = postgres ? user : user + "@localhost";
        try (HikariDataSource admin = database.create()) {
            Engine.builder(admin).open().close();
            JdbcTemplate jdbc = new JdbcTemplate(admin);
            jdbc.execute("CREATE USER " + account);
            try (HikariDataSource app = Cases.poolBeside(admin, 1)) {
                String tables = postgres
                        ? "ALL TABLES IN SCHEMA public"
                        : jdbc.queryForObject("SELECT DATABASE()", String.class) + ".*";
                jdbc.execute("GRANT SELECT, INSERT, UPDATE, DELETE ON " + tables + " TO " + account);
                if (postgres && !seesTransactions) {
                    jdbc.execute("REVOKE SELECT ON pg_stat_activity FROM PUBLIC");
                } else if (!postgres && seesTransactions) {
                    jdbc.execute("GRANT PROCESS ON *.* TO " + account);
                }
                app.setUsername(user);
                Tap tap = new Tap(app);
                test.accept(new Wheel(admin, jdbc, tap, SmallBudget.inspection(tap, clock)));
            } finally {
                if (postgres) {
                    jdbc.execute("DROP OWNED BY " + account);
                }
                jdbc.execute("DROP USER " + account);
            }
        }
    }
}
