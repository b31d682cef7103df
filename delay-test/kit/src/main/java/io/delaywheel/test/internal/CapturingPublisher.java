package io.delaywheel.test.internal;

import static java.util.Objects.requireNonNullElse;

import io.delaywheel.Destination;
import io.delaywheel.pulsar.payload.PayloadEncoder;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.DeliveryListener;
import io.delaywheel.spi.PublishResult;
import io.delaywheel.spi.Publisher;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;

/** Stands in for the broker: it answers every message at once, and remembers those that it takes. */
public final class CapturingPublisher implements Publisher {

    /** Shards are claimed in no fixed order. This one is repeatable, and agrees with the order of each key. */
    private static final Comparator<CapturedMessage> ORDER = Comparator.comparing(
                    (CapturedMessage one) -> requireNonNullElse(one.deliveredAt(), Instant.MAX))
            .thenComparing(one -> one.message().due())
            .thenComparing(one -> one.message().id().toString());

    private final Clock clock;
    private final MemoryTopics topics;
    private final PayloadEncoder schemas;
    private final RegisteredSchemas registered;
    private final Queue<CapturedMessage> delivered = new ConcurrentLinkedQueue<>();
    private final Queue<CapturedMessage> expired = new ConcurrentLinkedQueue<>();

    private volatile boolean onTime;

    CapturingPublisher(Clock clock, MemoryTopics topics, PayloadEncoder schemas, RegisteredSchemas registered) {
        this.registered = registered;
        this.clock = clock;
        this.topics = topics;
        this.schemas = schemas;
    }

    @Override
    public CompletableFuture<List<PublishResult>> publish(
            Destination to, List<Delivery> messages, BooleanSupplier owned) {
        return CompletableFuture.completedFuture(
                messages.stream().map(this::take).toList());
    }

    private PublishResult take(Delivery message) {
        Optional<String> refusal =
                registered.refusal(message.to(), message.payload().schema());
        if (refusal.isPresent()) {
            return PublishResult.rejected(refusal.get());
        }
        CapturedMessage captured = new CapturedMessage(message, onTime ? message.due() : clock.instant());
        delivered.add(captured);
        topics.append(captured);
        return PublishResult.ACKNOWLEDGED;
    }

    /** Runs a step in which each message counts as delivered at its due time. */
    public void asIfOnTime(Runnable step) {
        onTime = true;
        try {
            step.run();
        } finally {
            onTime = false;
        }
    }

    DeliveryListener expiries() {
        return new DeliveryListener() {
            @Override
            public void expired(Delivery message, Duration lateness) {
                expired.add(new CapturedMessage(message, null));
            }
        };
    }

    public MemoryTopics topics() {
        return topics;
    }

    public PayloadEncoder schemas() {
        return schemas;
    }

    public List<CapturedMessage> delivered() {
        return delivered.stream().sorted(ORDER).toList();
    }

    public List<CapturedMessage> expired() {
        return expired.stream().sorted(ORDER).toList();
    }

    void clear(boolean checkSchemas) {
        registered.reset(checkSchemas);
        delivered.clear();
        expired.clear();
        topics.clear();
    }
}
