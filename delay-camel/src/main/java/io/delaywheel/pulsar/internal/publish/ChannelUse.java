package io.delaywheel.pulsar.internal.publish;

import io.delaywheel.PayloadSchema;
import io.delaywheel.internal.Text;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.PublishResult;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** All that the publisher keeps for one destination: its channel, when that was last wanted, and its connection under way. */
public final class ChannelUse {

    private static final Duration LEAST_TASK_WAIT = Duration.ofSeconds(10);
    private static final long CAUSE_WAIT_SECONDS = 6;

    private final DestinationChannel channel;
    private final PublisherThreads.SerialQueue queue;

    private final Duration longestTask;
    private volatile long wantedNs = System.nanoTime();
    private volatile boolean closed;
    private @Nullable CompletableFuture<Void> connecting;

    public ChannelUse(ProducerFactory producers, PublisherThreads.SerialQueue queue) {
        this.channel = producers.settings().exactlyOnce()
                ? new ExactlyOnceChannel(producers)
                : new AtLeastOnceChannel(producers);
        this.queue = queue;

        this.longestTask =
                Collections.max(List.of(LEAST_TASK_WAIT, producers.settings().sendTimeout()));
    }

    public DestinationChannel channel() {
        return channel;
    }

    /** Whether a task of this channel has run for too long. */
    public boolean isBlockedBy(PublisherThreads.Running task) {
        return task.queue().equals(queue) && task.isOlderThan(longestTask);
    }

    public void wanted() {
        wantedNs = System.nanoTime();
    }

    public boolean isIdleFor(Duration time) {
        return System.nanoTime() - wantedNs > time.toNanos();
    }

    /** An attempt that its caller has given up on may still run, and gets no second beside it. */
    public synchronized CompletableFuture<Void> connect(@Nullable PayloadSchema schema) {
        CompletableFuture<Void> current = connecting;
        if (current == null || current.isDone()) {
            current = CompletableFuture.completedFuture(this).thenComposeAsync(unused -> attempt(schema), queue);
            connecting = current;
        }
        return current.whenComplete((unused, error) -> forgetIfEnded());
    }

    /** A failure's stack traces would take 4 KB for each dead destination. */
    private synchronized void forgetIfEnded() {
        if (connecting != null && connecting.isDone()) {
            connecting = null;
        }
    }

    private CompletableFuture<Void> attempt(@Nullable PayloadSchema schema) {
        return closed
                ? CompletableFuture.failedFuture(new IllegalStateException("The producers were closed"))
                : channel.connect(schema);
    }

    public CompletableFuture<List<PublishResult>> publish(List<Delivery> messages, BooleanSupplier owned) {
        return CompletableFuture.completedFuture(messages)
                .thenComposeAsync(all -> channel.publish(all, owned), queue)
                .thenCompose(results -> results.stream().anyMatch(ChannelUse::isUnknown) && owned.getAsBoolean()
                        ? withCause(results, messages.get(0).payload().schema())
                        : CompletableFuture.completedFuture(results));
    }

    /** A send only times out or is closed. The broker says why when it is asked for a new producer. */
    private CompletableFuture<List<PublishResult>> withCause(
            List<PublishResult> results, @Nullable PayloadSchema schema) {
        if (closed) {
            return CompletableFuture.completedFuture(results);
        }
        return connect(schema)
                .thenApply(connected -> results)
                .exceptionally(error -> PublishFailures.isTopicRefused(error) ? because(error, results) : results)
                .completeOnTimeout(results, CAUSE_WAIT_SECONDS, TimeUnit.SECONDS);
    }

    private static List<PublishResult> because(Throwable cause, List<PublishResult> results) {
        String reason = Text.reason(cause);
        return results.stream()
                .map(result -> switch (result.status()) {
                    case UNKNOWN, NOT_SENT -> new PublishResult(result.status(), reason, null);
                    case ACKNOWLEDGED, REJECTED -> result;
                })
                .toList();
    }

    private static boolean isUnknown(PublishResult result) {
        return result.status() == PublishResult.Status.UNKNOWN;
    }

    /** Ends the wait for a connection, if there is one. */
    public void failConnecting(Throwable failure) {
        CompletableFuture<Void> current;
        synchronized (this) {
            current = connecting;
        }
        if (current != null) {
            current.completeExceptionally(failure);
        }
    }

    public boolean isClosed() {
        return closed;
    }

    public CompletableFuture<Void> close() {
        closed = true;

        return channel.close().exceptionally(error -> null);
    }
}
