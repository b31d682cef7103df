package io.delaywheel.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.Due;
import io.delaywheel.EngineSettings;
import io.delaywheel.Operations;
import io.delaywheel.Payload;
import io.delaywheel.Scheduler;
import io.delaywheel.compatibility.Version.AnyEngine;
import io.delaywheel.contract.Outbox;
import io.delaywheel.contract.StepClock;
import io.delaywheel.spi.Deduplication;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.PublishResult;
import io.delaywheel.spi.Publisher;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import javax.sql.DataSource;

/** A stepped engine of either version, and what it has published. It owns no shard before its first step. */
final class Instance {
    static final Destination ORDERS = Destination.of("orders");

    /** Its messages are delivered in exactly-once mode. */
    static final Destination ONCE = Destination.of("once");

    final Outbox outbox = new Outbox();
    final AnyEngine engine;
    final Scheduler scheduler;
    final Operations operations;
    private final StepClock clock;

    Instance(Version version, DataSource database, StepClock clock, boolean migrate, Duration history) {
        EngineSettings settings = EngineSettings.builder()
                .migrate(migrate)
                .historyRetention(history)
                .shutdownTimeout(Duration.ZERO)
                .build();
        this.clock = clock;
        engine = version.open(database, settings, clock, new TwoModes());
        scheduler = engine.scheduler();
        operations = engine.operations();
    }

    static Payload payload(String text) {
        return Payload.of(text.getBytes(UTF_8));
    }

    static DelayedMessage.Builder message(String text, Duration delay) {
        return message(ORDERS, text, delay);
    }

    static DelayedMessage.Builder message(Destination to, String text, Duration delay) {
        return DelayedMessage.builder(to, Due.after(delay), payload(text));
    }

    DelayId send(DelayedMessage.Builder message) {
        return scheduler.schedule(message.build()).id();
    }

    /** Moves the clock, which all instances share, and lets this one do what is due. */
    void advance(Duration duration) {
        clock.advance(duration);
        engine.step();
    }

    /** Sends a message that the broker rejects. */
    DelayId park(String text) {
        DelayId id = send(message(text, Duration.ZERO));
        outbox.answer = message -> PublishResult.rejected("planted");
        engine.step();
        outbox.answer = message -> PublishResult.ACKNOWLEDGED;
        return id;
    }

    /** Claims and publishes what is due, and never hears the broker's answer. */
    void publishUnanswered() {
        outbox.answered = new CompletableFuture<>();
        engine.step();
    }

    private final class TwoModes implements Publisher {
        @Override
        public CompletableFuture<List<PublishResult>> publish(
                Destination to, List<Delivery> messages, BooleanSupplier owned) {
            return outbox.publish(to, messages, owned);
        }

        @Override
        public Optional<Deduplication> deduplication(Destination to) {
            return to.equals(ONCE) ? Optional.of(new OnePartition()) : Optional.empty();
        }
    }

    private static final class OnePartition implements Deduplication {
        @Override
        public int partition(Delivery message, int shard) {
            return 3;
        }

        @Override
        public CompletableFuture<Long> open(String producer, long epoch, BooleanSupplier owned) {
            return CompletableFuture.completedFuture(-1L);
        }

        @Override
        public void release(String producer) {}
    }
}
