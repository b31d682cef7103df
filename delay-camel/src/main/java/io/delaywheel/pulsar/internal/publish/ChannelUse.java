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

/** All that the publisher keeps for one destination: its channel, when that was last wanted, and how connecting went. */
public final class ChannelUse {

    private static final Duration LEAST_TASK_WAIT = Duration.ofSeconds(10);
    private static final long CAUSE_WAIT_SECONDS = 6;

    private final DestinationChannel channel;
    private final PublisherThreads.SerialQueue queue;
    private final ConnectQueue connects;
    private final Refusals<ChannelUse> refusals;
    private final Duration longestTask;
    private volatile long wantedNs = System.nanoTime();
    private volatile boolean closed;
    private CompletableFuture<Void> connecting = CompletableFuture.completedFuture(null);
    private volatile boolean refused;
    private volatile long refusedSinceNs;

    public ChannelUse(
            ProducerFactory producers,
            PublisherThreads.SerialQueue queue,
            ConnectQueue connects,
            Refusals<ChannelUse> refusals) {
        this.channel = producers.settings().exactlyOnce()
                ? new ExactlyOnceChannel(producers)
                : new AtLeastOnceChannel(producers);
        this.queue = queue;
        this.connects = connects;
        this.refusals = refusals;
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
        if (!connecting.isDone() || refusals.mustWait(this)) {
            return connecting.copy();
        }
        CompletableFuture<Void> started =
                connects.inTurn(connecting.isCompletedExceptionally(), () -> attempt(schema), queue);
        connecting = started;
        return started.whenComplete((unused, error) -> keepOnlyReason(started, error));
    }

    @SuppressWarnings("ReferenceEquality") // whether no later attempt has started
    private synchronized void keepOnlyReason(CompletableFuture<Void> ended, @Nullable Throwable error) {
        if (error != null && connecting == ended) {
            connecting = CompletableFuture.failedFuture(new PublishFailures.LastAttemptException(error));
        }
    }

    private CompletableFuture<Void> attempt(@Nullable PayloadSchema schema) {
        if (closed) {
            return CompletableFuture.failedFuture(new IllegalStateException("The producers were closed"));
        }
        return channel.connect(schema).whenComplete((unused, error) -> {
            if (error == null && refused) {
                refused = false;
                refusals.recovered(System.nanoTime());
            } else if (error != null && PublishFailures.isTopicRefused(error) && !closed) {
                refusedSinceNs = refused ? refusedSinceNs : System.nanoTime();
                refused = true;
                refusals.refused(this, refusedSinceNs);
            }
        });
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
                    case UNKNOWN, NOT_SENT -> new PublishResult(result.status(), reason);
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
        current.completeExceptionally(failure);
    }

    public boolean isClosed() {
        return closed;
    }

    public CompletableFuture<Void> close() {
        closed = true;
        refusals.forget(this);
        return channel.close().exceptionally(error -> null);
    }
}
