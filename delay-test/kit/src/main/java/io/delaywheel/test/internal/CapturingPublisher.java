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
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;

/** Stands in for the broker: it acknowledges every message at once, and remembers it. */
public final class CapturingPublisher implements Publisher {

    /** Shards are claimed in no fixed order. This one is repeatable, and agrees with the order of each key. */
    private static final Comparator<CapturedMessage> ORDER = Comparator.comparing(
                    (CapturedMessage one) -> requireNonNullElse(one.deliveredAt(), Instant.MAX))
            .thenComparing(one -> one.message().due())
            .thenComparing(one -> one.message().id().toString());

    private final Clock clock;
    private final MemoryTopics topics;
    private final PayloadEncoder schemas;
    private final Queue<CapturedMessage> delivered = new ConcurrentLinkedQueue<>();
    private final Queue<CapturedMessage> expired = new ConcurrentLinkedQueue<>();

    private volatile boolean onTime;

    CapturingPublisher(Clock clock, MemoryTopics topics, PayloadEncoder schemas) {
        this.clock = clock;
        this.topics = topics;
        this.schemas = schemas;
    }

    @Override
    public CompletableFuture<List<PublishResult>> publish(
            Destination to, List<Delivery> messages, BooleanSupplier owned) {
        for (Delivery message : messages) {
            CapturedMessage captured = new CapturedMessage(message, onTime ? message.due() : clock.instant());
            delivered.add(captured);
            topics.append(captured);
        }
        return CompletableFuture.completedFuture(Collections.nCopies(messages.size(), PublishResult.ACKNOWLEDGED));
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

    void clear() {
        delivered.clear();
        expired.clear();
        topics.clear();
    }
}
