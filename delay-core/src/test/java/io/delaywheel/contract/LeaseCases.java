package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayId;
import io.delaywheel.EngineSettings;
import io.delaywheel.Scheduler;
import io.delaywheel.engine.Engine;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.wheel.Hashes;
import io.delaywheel.spi.Delivery;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessException;

/** Several instances on one database, stepped by hand. */
abstract class LeaseCases extends Cases {
    private static final Duration LEASE = EngineSettings.DEFAULTS.lease();

    LeaseCases(TestDatabase database) {
        super(database);
    }

    @Test
    void shardsSpreadEvenlyAsInstancesJoinAndLeave() {
        List<Engine> all = new ArrayList<>(List.of(engine, stepped(pool, settings()), stepped(pool, settings())));
        assertThat(sharesAfterRounds(all)).containsExactlyInAnyOrder(21, 21, 22);

        all.remove(0).stop();
        assertThat(sharesAfterRounds(all)).containsExactly(32, 32);
    }

    private List<Integer> sharesAfterRounds(List<Engine> all) {
        for (int round = 0; round < 3; round++) {
            all.forEach(Engine::step);
        }
        return jdbc.queryForList("SELECT COUNT(*) FROM delay_lease GROUP BY owner", Integer.class);
    }

    @Test
    void aSilentOwnerIsReplacedAfterItsLeaseAndItsClaimIsRepeatedUnderTheSameId() {
        outbox.answered = new CompletableFuture<>();
        DelayId id = send(message("a", Duration.ZERO)).id();
        engine.step();
        BooleanSupplier firstOwns = outbox.lastOwned;
        assertThat(firstOwns.getAsBoolean()).isTrue();
        outbox.answered = CompletableFuture.completedFuture(null);
        use(stepped(pool, settings()));
        engine.step();

        advance(LEASE.minusMillis(1));
        assertThat(firstOwns.getAsBoolean()).as("the owner gives up first").isFalse();
        assertThat(outbox.published).hasSize(1);

        advance(Duration.ofMillis(1));
        assertThat(outbox.published).extracting(Delivery::id).containsExactly(id, id);
        assertNoRowsLeft();
    }

    @Test
    void anOwnerThatLostItsLeaseWritesAndPublishesNothing() {
        // Its own clock stands still, so only the epoch in the database can stop it.
        StepClock frozen = new StepClock();
        BareLoop owner = new BareLoop(Store.open(pool, settings().build(), frozen), outbox, heard);

        CompletableFuture<Void> late = new CompletableFuture<>();
        outbox.answered = late;
        send(message("claimed", Duration.ZERO).key("a"));
        owner.survey();
        owner.turn();
        DelayId unclaimed =
                send(message(OTHER, "unclaimed", Duration.ZERO).key("b")).id();
        outbox.down.addAll(List.of(ORDERS, OTHER));
        engine.step();
        advance(LEASE);
        outbox.down.clear();

        late.complete(null);
        owner.survey();
        owner.turn();
        owner.run();

        assertThat(outbox.texts()).containsExactly("claimed");
        assertThat(count("delay_message")).isEqualTo(2);
        assertThat(owner.leases.of(Hashes.shard(Hashes.of("b"), 64)))
                .as("its claim met the fence")
                .isNull();
        assertThat(scheduler.cancel(unclaimed)).isEqualTo(CancelOutcome.CANCELLED);
    }

    @Test
    void aClaimWhoseCommitWasNotHeardIsPublishedLater() {
        Tap tap = new Tap(pool);
        use(stepped(tap, settings()));
        send(message("a", Duration.ZERO));
        tap.afterCommit = statements -> {
            if (Tap.isClaim(statements)) {
                throw new SQLException("Connection reset", "08006");
            }
        };

        engine.step();

        assertThat(outbox.texts()).containsExactly("a");
        assertThat(outbox.published.get(0).repeat())
                .as("the first claim did commit")
                .isTrue();
        assertThat(heard.outages).as("one failure is no outage").isEmpty();
        assertNoRowsLeft();
    }

    @Test
    void aDeadlockWhileSettlingCausesNoRepeat() {
        Tap tap = new Tap(pool);
        use(stepped(tap, settings()));
        send(message("a", Duration.ZERO));
        tap.beforeCommit = statements -> {
            if (!outbox.published.isEmpty()) {
                throw new SQLException("Deadlock found", "40001");
            }
        };
        assertThatThrownBy(engine::step).isInstanceOf(DataAccessException.class);

        tap.beforeCommit = statements -> {};
        engine.step();

        assertThat(outbox.texts()).containsExactly("a");
        assertNoRowsLeft();
    }

    @Test
    void noTransactionOfTheEngineBlocksTheApplicationsInserts() {
        Tap tap = new Tap(pool);
        Scheduler application = scheduler;
        sendAll(12, i -> message("m", LEVELS.get(i % 4)).key("k").name("n" + i));
        scheduler.cancel("n3");
        clock.advance(Duration.ofDays(500));
        use(stepped(tap, settings()));
        AtomicInteger inserts = new AtomicInteger();
        tap.beforeCommit = statements -> LEVELS.forEach(delay -> assertThat(
                        CompletableFuture.supplyAsync(() -> application.schedule(message("new", delay)
                                .key("k")
                                .name("n" + inserts.incrementAndGet() + "x")
                                .build())))
                .succeedsWithin(Duration.ofSeconds(4)));

        engine.step();

        assertThat(outbox.published).hasSize(11);
        assertThat(count("delay_message")).isEqualTo(inserts.get()).isGreaterThan(20);
    }
}
