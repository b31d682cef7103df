package io.delaywheel.contract;

import static io.delaywheel.contract.Cases.soon;
import static io.delaywheel.contract.TestDatabase.H2;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.Destination;
import io.delaywheel.Tenant;
import io.delaywheel.Tenants;
import io.delaywheel.engine.Engine;
import io.delaywheel.engine.Wheel;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** Running wheels that share threads and memory. */
@Tag("ci")
class TenantIsolationTest extends WithTenants {

    private static void sendNow(Engine engine, String tenant, String text) {
        engine.wheel(tenant)
                .scheduler()
                .schedule(Cases.message(text, Duration.ZERO).build());
    }

    @Test
    void databasesThatAreDownStopNoStartAndAreServedOnceTheyAreBack() {
        tenant("up", H2);
        AtomicBoolean down = new AtomicBoolean(true);
        listed.add(new Tenant("down", new DelegatingDataSource(database(H2)) {
            @Override
            public Connection getConnection() throws SQLException {
                if (down.get()) {
                    throw new SQLException("Connection refused", "08001");
                }
                return super.getConnection();
            }
        }));
        Engine engine = live(settings());

        sendNow(engine, "up", "early");
        soon().until(() -> outbox.texts().contains("early"));
        assertThatThrownBy(() -> sendNow(engine, "down", "refused"))
                .isInstanceOf(DataAccessResourceFailureException.class);
        assertThat(engine.faults()).singleElement().asString().contains("down", "Connection refused");

        down.set(false);
        soon().until(() -> engine.wheel("down").isOpen());
        sendNow(engine, "down", "late");
        soon().untilAsserted(() -> assertThat(outbox.texts()).containsExactly("early", "late"));
    }

    @Test
    void moreHangingDatabasesThanThreadsHoldUpNoOther() {
        CompletableFuture<Void> answers = new CompletableFuture<>();
        AtomicInteger hanging = new AtomicInteger();
        List<Tap> taps = Stream.generate(() -> new Tap(database(H2))).limit(5).toList();
        taps.forEach(tap -> listed.add(new Tenant("hangs " + listed.size(), tap)));
        tenant("well", H2);
        Engine engine = live(settings());
        soon().until(() -> engine.wheels().stream().allMatch(Wheel::isOpen));
        try {
            taps.forEach(tap -> tap.beforeStatement = statement -> {
                hanging.incrementAndGet();
                answers.join();
            });
            soon().until(() -> hanging.get() >= 10);

            sendNow(engine, "well", "passes");

            soon().until(() -> outbox.texts().contains("passes"));
        } finally {
            answers.complete(null);
        }
        sendNow(engine, "hangs 0", "recovers");
        soon().until(() -> outbox.texts().contains("recovers"));
    }

    @Test
    void callersThatHoldAWholePoolMakeWayForTheMigrationThatTheyWaitFor() throws Exception {
        int size = 4;
        HikariDataSource pool = closing(Cases.poolBeside(database(H2), size));
        pool.setConnectionTimeout(60_000);
        listed.add(new Tenant("new", pool));
        Engine engine = stepped(Engine.forTenants(tenants));
        Phaser allHoldOne = new Phaser(size);

        List<CompletableFuture<Boolean>> calls = Stream.generate(() -> CompletableFuture.supplyAsync(
                                () -> as(
                                        "new",
                                        () -> inTransaction(pool, () -> {
                                            allHoldOne.arriveAndAwaitAdvance();
                                            return send(engine, "x");
                                        })),
                                task -> new Thread(task).start())
                        .handle((receipt, failure) -> failure == null))
                .limit(size)
                .toList();

        long receipts = calls.stream().filter(CompletableFuture::join).count();
        assertThat(receipts).isPositive().isEqualTo(stored(pool));
    }

    @Test
    void wheelsWhosePublishesHangLeaveRoomForAMessageLargerThanAnEvenPartOfTheReserve() {
        IntStream.range(0, 16).forEach(i -> tenant("t" + i, H2));
        outbox.answered = new CompletableFuture<>();
        Engine engine = stepped(Engine.forTenants(tenants), settings().maxInFlightBytes(1024 * 1024));
        for (int stuck = 1; stuck <= 8; stuck++) {
            engine.wheel("t" + stuck)
                    .scheduler()
                    .scheduleAll(Collections.nCopies(
                            400, Cases.message("x".repeat(2 * 1024), HOUR).build()));
        }
        advance(engine, HOUR);
        String larger = "y".repeat(16 * 1024);

        sendNow(engine, "t0", larger);
        engine.step();

        assertThat(outbox.texts().contains(larger)).isTrue();
        outbox.answered.complete(null);
    }

    @Test
    void allWheelsTogetherKeepToOneLimitOfMemory() {
        int limit = 1024 * 1024;
        String large = "x".repeat(20 * 1024);
        IntStream.range(0, 4).forEach(i -> tenant("t" + i, H2));
        outbox.answered = new CompletableFuture<>();
        Engine engine = stepped(Engine.forTenants(tenants), settings().maxInFlightBytes(limit));
        for (Wheel wheel : engine.wheels()) {
            wheel.scheduler()
                    .scheduleAll(IntStream.range(0, 60)
                            .mapToObj(i -> Cases.message(Destination.of("topic-" + i % 3), large, HOUR)
                                    .build())
                            .toList());
        }

        advance(engine, HOUR);
        engine.step();

        assertThat(outbox.published.size() * large.length()).isBetween(limit / 4, limit);
        outbox.answered.complete(null);
        soon().pollInSameThread().until(() -> {
            engine.step();
            return outbox.published.size() == 240;
        });
    }

    @Test
    void aTenantThatIsAddedIsDeliveredFromWithoutACallAndOneThatIsRemovedIsReported() {
        HikariDataSource late = database(H2);
        try (Engine other = Engine.builder(late).open()) {
            other.scheduler()
                    .scheduleAll(List.of(
                            Cases.message("now", Duration.ZERO).build(),
                            Cases.message("later", HOUR).build()));
        }
        live(settings());

        listed.add(new Tenant("late", late));
        soon().until(() -> outbox.texts().contains("now"));

        Logged.awaitBy(
                Tenants.class,
                listed::clear,
                "holds messages, and no instance delivers from it. Its tenant was removed");
    }

    @Test
    void aTenantWithAnotherDatabaseIsNotReportedAsRemoved() {
        tenant("moves", H2);
        Engine engine = stepped(Engine.forTenants(tenants));
        as("moves", () -> send(engine, "stays behind"));
        listed.set(0, new Tenant("moves", database(H2)));

        Logged.awaitBy(Tenants.class, engine::step, "holds messages in its former place");
    }

    @Test
    void aReplicaThatIsPromotedIsDeliveredFrom(@TempDir Path folder) {
        HikariDataSource primary = tenant("primary", H2);
        Engine.builder(primary).open().close();
        HikariDataSource standby = copyOf(primary, folder);
        AtomicBoolean promoted = new AtomicBoolean();
        Tap replica = new Tap(new DelegatingDataSource(standby) {
            @Override
            public Connection getConnection() throws SQLException {
                return (promoted.get() ? standby : primary).getConnection();
            }
        });
        replica.beforeStatement = statement -> {
            if (!promoted.get() && statement.startsWith("UPDATE")) {
                throw new SQLException("read-only", "25006");
            }
        };
        listed.add(new Tenant("standby", replica));
        Engine engine = live(settings());
        soon().until(() -> engine.wheels().size() == 1);

        promoted.set(true);
        as(
                "standby",
                () -> inTransaction(
                        replica,
                        () -> engine.scheduler()
                                .schedule(Cases.message("after the failover", Duration.ZERO)
                                        .build())));

        soon().until(() -> outbox.texts().contains("after the failover"));
    }

    @Test
    void anInstanceThatOnlySchedulesSaysWhenNobodyDelivers() {
        tenant("forgotten", H2);
        Engine engine = closing(Engine.forTenants(tenants).open());

        Logged.awaitBy(
                Tenants.class,
                () -> as("forgotten", () -> send(engine, "x")),
                "Start an instance that delivers and lists this tenant");
    }
}
