package io.delaywheel.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.Due;
import io.delaywheel.EngineSettings;
import io.delaywheel.Payload;
import io.delaywheel.UnsupportedDatabaseException;
import io.delaywheel.contract.Outbox;
import io.delaywheel.contract.TestDatabase;
import io.delaywheel.engine.Engine;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

/** The real H2, made to report another product or another time. */
class DatabaseTest {
    private static <T> T altered(
            Class<T> type, T real, Map<String, UnaryOperator<Object>> results, UnaryOperator<String> sql) {
        return type.cast(Proxy.newProxyInstance(
                DatabaseTest.class.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    if (method.getName().equals("prepareStatement")) {
                        arguments[0] = sql.apply((String) arguments[0]);
                    }
                    return results.getOrDefault(method.getName(), UnaryOperator.identity())
                            .apply(method.invoke(real, arguments));
                }));
    }

    private static DataSource h2(Map<String, UnaryOperator<Object>> results, UnaryOperator<String> sql) {
        return altered(
                DataSource.class,
                TestDatabase.H2.emptyWheel(),
                Map.of("getConnection", real -> altered(Connection.class, (Connection) real, results, sql)),
                sql);
    }

    @Test
    void anUnknownDatabaseIsRefusedAtStartUp() {
        DataSource oracle = h2(
                Map.of(
                        "getMetaData",
                        real -> altered(
                                DatabaseMetaData.class,
                                (DatabaseMetaData) real,
                                Map.of("getDatabaseProductName", name -> "Oracle"),
                                sql -> sql)),
                sql -> sql);

        assertThatThrownBy(() -> Engine.builder(oracle).open())
                .isInstanceOf(UnsupportedDatabaseException.class)
                .hasMessageContainingAll("Oracle", "PostgreSQL 13+");
    }

    @Test
    void theDatabasesClockDecidesHoweverFarItIsFromTheJvmsAndWhereverItSteps() {
        AtomicLong skewMinutes = new AtomicLong(-10);
        DataSource skewed = h2(
                Map.of(),
                sql -> sql.replace("* 1000000 AS BIGINT)", "* 1000000 AS BIGINT) + " + skewMinutes.get() * 60_000_000));
        Outbox outbox = new Outbox();
        try (Engine engine = Engine.builder(skewed)
                .settings(EngineSettings.builder().migrate(false).build())
                .publisher(outbox)
                .open()) {
            Instant fiveMinutesAgo = Instant.now().minus(Duration.ofMinutes(5));
            engine.scheduler()
                    .schedule(
                            DelayedMessage.builder(Destination.of("t"), Due.at(fiveMinutesAgo), Payload.of(new byte[1]))
                                    .build());

            for (long minutes : new long[] {-10, -600, -6}) {
                skewMinutes.set(minutes);
                engine.step();
                assertThat(outbox.published).isEmpty();
            }
            skewMinutes.set(600);
            engine.step();
            assertThat(outbox.published).hasSize(1);
        }
    }
}
