package io.delaywheel.contract;

import static io.delaywheel.contract.Cases.SECOND;
import static io.delaywheel.contract.Cases.message;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayedMessage;
import io.delaywheel.EngineSettings;
import io.delaywheel.IfPending;
import io.delaywheel.MessageQuery;
import io.delaywheel.Scheduler;
import io.delaywheel.UnsupportedDatabaseException;
import io.delaywheel.engine.Engine;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** H2 imitates other databases, and tests often have it do so. */
class H2ModesTest {

    @ParameterizedTest
    @ValueSource(
            strings = {
                "MODE=LEGACY",
                "MODE=PostgreSQL;DATABASE_TO_LOWER=TRUE;DEFAULT_NULL_ORDERING=HIGH",
                "MODE=MySQL;DATABASE_TO_LOWER=TRUE;CASE_INSENSITIVE_IDENTIFIERS=TRUE",
                "MODE=MariaDB",
                "MODE=DB2",
                "MODE=HSQLDB",
                "DATABASE_TO_UPPER=FALSE",
                "IGNORECASE=TRUE"
            })
    @Tag("ci")
    void aModeThatStartsWorks(String options) {
        StepClock clock = new StepClock();
        Outbox outbox = new Outbox();
        try (HikariDataSource pool = h2(options);
                Engine engine = Engine.builder(pool)
                        .settings(EngineSettings.builder().schema("Wheel").build())
                        .clock(clock)
                        .publisher(outbox)
                        .open()) {
            Scheduler scheduler = engine.scheduler();
            scheduler.scheduleAll(Stream.of(
                            message("", SECOND),
                            message("unnamed", Duration.ofDays(3)),
                            message("replaced", SECOND).name("n"),
                            message("named", SECOND).name("n").ifPending(IfPending.REPLACE),
                            message("cancelled", SECOND).name("N"))
                    .map(DelayedMessage.Builder::build)
                    .toList());
            assertThat(scheduler.cancel("N")).isEqualTo(CancelOutcome.CANCELLED);
            engine.operations().limitRate(Cases.ORDERS, 100);
            assertThat(engine.inspection().search(MessageQuery.ALL, null, 9).messages())
                    .hasSize(3);

            clock.advance(Duration.ofDays(3));
            engine.step();

            assertThat(outbox.texts()).containsExactlyInAnyOrder("", "unnamed", "named");
            assertThat(engine.inspection().status().ownShards()).isEqualTo(64);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"Oracle", "MSSQLServer", "Derby", "STRICT"})
    void aModeThatCannotWorkIsRefusedAtStartUp(String mode) {
        try (HikariDataSource pool = h2("MODE=" + mode)) {
            assertThatThrownBy(() -> Engine.builder(pool).open())
                    .isInstanceOf(UnsupportedDatabaseException.class)
                    .hasMessageContainingAll("MODE=" + mode, "Take MODE out");
        }
    }

    private static HikariDataSource h2(String options) {
        HikariDataSource pool = TestDatabase.H2.create();
        pool.setJdbcUrl(pool.getJdbcUrl() + ";" + options);
        return pool;
    }
}
