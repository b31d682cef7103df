package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.Due;
import io.delaywheel.Payload;
import io.delaywheel.engine.Engine;
import io.delaywheel.spi.Adoption;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.DeliveryListener;
import io.delaywheel.spi.PublishResult;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessResourceFailureException;

/** Listeners and publishers that misbehave, and threads that stop turning. None of it depends on the database. */
@Tag("ci")
class UserCodeTest extends Cases {
    private static final Duration SHORT_LEASE = Duration.ofSeconds(2);

    private final CompletableFuture<Void> released = new CompletableFuture<>();

    UserCodeTest() {
        super(TestDatabase.H2);
    }

    enum Mischief {
        INTERRUPT,
        ERROR,
        CHECKED,
        INTERRUPTED_EXCEPTION,
        DATABASE_ERROR;

        void commit() {
            switch (this) {
                case INTERRUPT -> Thread.currentThread().interrupt();
                case ERROR -> throw new StackOverflowError("planted");
                case CHECKED -> sneak(new IOException("planted"));
                case INTERRUPTED_EXCEPTION -> sneak(new InterruptedException("planted"));
                case DATABASE_ERROR -> throw new DataAccessResourceFailureException("planted");
            }
        }

        @SuppressWarnings("unchecked")
        private static <T extends Throwable> void sneak(Throwable thrown) throws T {
            throw (T) thrown;
        }
    }

    @AfterEach
    void release() {
        released.complete(null);
        engine.close();
    }

    private static DeliveryListener onDelivery(Runnable code) {
        return new DeliveryListener() {
            @Override
            public void delivered(Delivery message, Duration lateness) {
                code.run();
            }
        };
    }

    private void openWith(DeliveryListener... listeners) {
        Engine.Builder builder = Engine.builder(pool)
                .settings(settings().shutdownTimeout(Duration.ofSeconds(30)).build())
                .publisher(outbox);
        Stream.of(listeners).forEach(builder::listener);
        use(builder.open());
    }

    /** Enough to fill a listener's queue. */
    private void sendLarge(int count) {
        sendAll(count, i -> DelayedMessage.builder(ORDERS, Due.after(Duration.ZERO), Payload.of(new byte[100_000])));
    }

    private int ownedShards() {
        return count("delay_lease WHERE owner IS NOT NULL");
    }

    @ParameterizedTest
    @EnumSource
    void aListenerThatMisbehavesHearsEveryLaterMessage(Mischief mischief) {
        AtomicInteger calls = new AtomicInteger();
        openWith(onDelivery(() -> {
            calls.incrementAndGet();
            mischief.commit();
        }));
        engine.start();
        send(message("first", Duration.ZERO));
        soon().until(() -> calls.get() == 1);

        sendAll(20, i -> message("later", Duration.ZERO));

        soon().untilAsserted(() -> assertThat(calls).hasValue(21));
    }

    @ParameterizedTest
    @EnumSource
    void aStepTellsEveryListenerBeforeItReturns(Mischief mischief) {
        AtomicInteger calls = new AtomicInteger();
        openWith(onDelivery(mischief::commit), onDelivery(calls::incrementAndGet));
        sendAll(3, i -> message("m", Duration.ZERO));

        engine.step();

        assertThat(Thread.interrupted()).isFalse();
        assertThat(calls).hasValue(3);
    }

    @Test
    void aCheckedExceptionOfAListenerDoesNotFailACommittedSend() {
        openWith(new DeliveryListener() {
            @Override
            public void scheduled(Destination to, int count) {
                Mischief.CHECKED.commit();
            }
        });

        assertThat(scheduler.find(send(message("m", SECOND)).id())).isPresent();
    }

    @Test
    void aBlockedListenerStopsNeitherDeliveryNorAnotherListener() {
        AtomicInteger calls = new AtomicInteger();
        openWith(onDelivery(released::join), onDelivery(calls::incrementAndGet));
        engine.start();

        sendLarge(200);

        soon().untilAsserted(() -> assertThat(calls).hasValue(200));
        assertThat(engine.faults()).singleElement().asString().contains("UserCodeTest", "missed");
    }

    @Test
    void aBlockedListenerIsKeptOnlyEightMegabytesOfEvents() {
        AtomicInteger calls = new AtomicInteger();
        openWith(onDelivery(() -> {
            released.join();
            calls.incrementAndGet();
        }));
        engine.start();
        sendLarge(300);
        soon().until(() -> count("delay_message") == 0);
        soon().until(() -> engine.faults().toString().contains("missed 215 events"));

        released.complete(null);
        engine.stop();

        assertThat(calls).as("the one that blocked, and 84 of 100 kB").hasValue(85);
        assertThat(engine.faults()).isEmpty();
    }

    @Test
    void aSlowListenerHasHeardEveryMessageWhenTheStopReturns() {
        AtomicInteger calls = new AtomicInteger();
        openWith(onDelivery(() -> {
            LockSupport.parkNanos(5_000_000);
            calls.incrementAndGet();
        }));
        engine.start();
        sendLarge(200);
        soon().until(() -> outbox.published.size() == 200);

        engine.stop();

        assertThat(calls).hasValue(200);
    }

    @Test
    void aListenerMayStopItsEngine() {
        openWith(onDelivery(() -> {
            engine.stop();
            released.complete(null);
        }));
        engine.start();

        send(message("m", Duration.ZERO));

        assertThat(released).succeedsWithin(Duration.ofSeconds(20));
        assertThat(ownedShards()).isZero();
    }

    @Test
    void aListenerThatBlocksOnStoredMessagesDoesNotStopIntake() {
        openWith(new DeliveryListener() {
            @Override
            public void scheduled(Destination to, int count) {
                released.join();
            }
        });
        engine.start();
        Adoption adoption = new Adoption(
                DelayId.of("1:1"),
                new Adoption.Position(1, 1),
                message("m", SECOND).build());

        assertThat(CompletableFuture.supplyAsync(() -> engine.adopter().adopt("source", List.of(adoption))))
                .succeedsWithin(Duration.ofSeconds(20))
                .isEqualTo(1);
    }

    @ParameterizedTest
    @EnumSource
    void aPublisherThatMisbehavesForOneDestinationStopsNoOther(Mischief mischief) {
        outbox.beforeLook = to -> {
            if (to.equals(OTHER)) {
                mischief.commit();
            }
        };
        send(message(OTHER, "other", SECOND));
        engine.step();
        send(message("healthy", SECOND));

        advance(SECOND);

        assertThat(Thread.interrupted()).isFalse();
        assertThat(outbox.texts()).contains("healthy");
    }

    @ParameterizedTest
    @EnumSource
    void aMessageLeavesAfterItsPublishMisbehaved(Mischief mischief) {
        outbox.answer = sent -> {
            if (!sent.repeat()) {
                mischief.commit();
            }
            return PublishResult.ACKNOWLEDGED;
        };
        use(live(pool, settings()));

        sendAll(3, i -> message("m", Duration.ofMillis(50L * i)));

        soon().untilAsserted(this::assertNoRowsLeft);
    }

    @Test
    void aMessageWithoutAResultIsRepeated() {
        outbox.answer = sent -> sent.repeat() ? PublishResult.ACKNOWLEDGED : null;
        send(message("m", SECOND));

        advance(SECOND);
        advance(SECOND);

        assertThat(outbox.texts()).containsExactly("m", "m");
        assertNoRowsLeft();
    }

    private void blockTheFirstPublish() {
        AtomicBoolean first = new AtomicBoolean(true);
        outbox.answer = sent -> {
            if (first.getAndSet(false)) {
                released.join();
            }
            return PublishResult.ACKNOWLEDGED;
        };
        use(live(pool, settings().lease(SHORT_LEASE)));
        send(message("m", Duration.ZERO));
        soon().until(() -> !first.get());
    }

    @Test
    void aLoopThatStopsTurningGivesUpItsShardsAndSaysWhy() {
        blockTheFirstPublish();

        soon().until(() -> ownedShards() == 0);

        assertThat(engine.faults()).singleElement().asString().contains("delay-delivery", "UserCodeTest");
    }

    @Test
    void aLoneInstanceGoesOnWithoutACallOfThePublisherThatNeverReturns() {
        blockTheFirstPublish();

        soon().untilAsserted(this::assertNoRowsLeft);

        assertThat(engine.faults()).isEmpty();
    }

    enum Stalled {
        DELIVERY,
        SETTLEMENT,
        CASCADE
    }

    @ParameterizedTest
    @EnumSource
    void shardsAreGivenUpWhileAThreadIsStalledAndTakenAgainWhenItTurns(Stalled stalled) {
        Tap tap = new Tap(pool);
        use(live(tap, settings().lease(SHORT_LEASE)));
        soon().until(() -> ownedShards() == 64);
        tap.afterCommit = statements -> {
            if (Thread.currentThread().getName().equalsIgnoreCase("delay-" + stalled)) {
                released.join();
            }
        };
        send(message("first", Duration.ZERO));
        soon().until(() -> ownedShards() == 0);
        assertThat(engine.faults()).singleElement().asString().containsIgnoringCase("delay-" + stalled);

        released.complete(null);
        send(message("later", Duration.ZERO));

        soon().untilAsserted(this::assertNoRowsLeft);
        assertThat(engine.faults()).isEmpty();
    }

    @Test
    void aLongTurnOverManyDestinationsIsNoStall() {
        outbox.answer = sent -> {
            LockSupport.parkNanos(200_000_000);
            return PublishResult.ACKNOWLEDGED;
        };
        sendAll(30, i -> message(Destination.of("topic-" + i), "m", Duration.ZERO));
        Engine slow = stepped(pool, settings().lease(SHORT_LEASE));

        slow.start();

        soon().failFast(() -> !slow.faults().isEmpty()).untilAsserted(this::assertNoRowsLeft);
    }

    @Test
    void aNonPersistentDestinationIsWarnedOfOnce() {
        Destination fleeting = Destination.of("non-persistent://public/default/fleeting");

        List<String> warnings = warningsOf(() -> {
            send(message(fleeting, "a", SECOND));
            send(message(fleeting, "b", SECOND));
            send(message("c", SECOND));
            advance(SECOND);
        });

        assertThat(warnings).singleElement().asString().contains(fleeting.topic(), "counts as delivered");
    }

    @Test
    void warningsOfNonPersistentDestinationsEndAfterAHundred() {
        assertThat(warningsOf(() ->
                        sendAll(150, i -> message(Destination.of("non-persistent://a/b/t" + i), "m", SECOND))))
                .hasSize(100);
    }

    private static List<String> warningsOf(Runnable work) {
        Logger logger = (Logger) LoggerFactory.getLogger(Engine.class);
        ListAppender<ILoggingEvent> log = new ListAppender<>();
        log.start();
        logger.addAppender(log);
        logger.setAdditive(false);
        try {
            work.run();
        } finally {
            logger.setAdditive(true);
            logger.detachAppender(log);
        }
        return log.list.stream().map(ILoggingEvent::getFormattedMessage).toList();
    }
}
