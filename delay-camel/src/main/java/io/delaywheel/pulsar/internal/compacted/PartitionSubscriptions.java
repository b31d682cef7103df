package io.delaywheel.pulsar.internal.compacted;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.ConsumerBuilder;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.jspecify.annotations.Nullable;

/**
 * Two temporary subscriptions on one partition. A compacted reader brings the messages from the start. A plain consumer
 * that receives nothing tells where the log ends: the reader's own answer moves backwards when a compaction removes
 * deletes from the end, and would hide them.
 */
@SuppressWarnings("FutureReturnValueIgnored") // acknowledgements and clean-ups whose failure changes nothing
final class PartitionSubscriptions<T> {

    /** A receiver queue of this size does not fill up during a nap. */
    private static final int ROOMY_QUEUE = 1000;

    private final Consumer<T> reader;
    private final Consumer<T> fence;
    private final Prefetch<T> prefetch;
    private final boolean mayNap;
    private @Nullable CompletableFuture<Message<T>> awaited;
    private MessagePosition released = MessagePosition.NONE;
    private boolean paused = true;

    private PartitionSubscriptions(Consumer<T> reader, Consumer<T> fence, Prefetch<T> prefetch) {
        this.prefetch = prefetch;
        this.reader = reader;
        this.fence = fence;
        this.mayNap = prefetch.queueSize() >= ROOMY_QUEUE;
    }

    /** Nothing is fetched before {@link #resume()}. */
    @SuppressWarnings("unchecked") // Pulsar takes interceptors as generic varargs
    static <T> CompletableFuture<PartitionSubscriptions<T>> open(
            ReaderSetup<T> setup, String partition, Prefetch<T> prefetch) {
        ConsumerBuilder<T> fenceBuilder = setup.newConsumer(partition).receiverQueueSize(0);
        // Not Pulsar's Reader, which cannot start paused and spends time on acknowledging each message.
        return setup.newConsumer(partition)
                .readCompacted(true)
                .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest)
                .startPaused(true)
                .receiverQueueSize(prefetch.queueSize())
                .intercept(prefetch)
                .subscribeAsync()
                .thenCompose(reader -> fenceBuilder
                        .subscribeAsync()
                        .whenComplete((fence, failure) -> {
                            if (failure != null) {
                                reader.closeAsync();
                            }
                        })
                        .thenApply(fence -> new PartitionSubscriptions<>(reader, fence, prefetch)));
    }

    boolean isPaused() {
        return paused;
    }

    void resume() {
        prefetch.setBeingRead(true);
        if (paused) {
            paused = false;
            reader.resume();
        }
    }

    /** The last message ever acknowledged to a producer; none if all are trimmed, though compacted ones may remain. */
    CompletableFuture<MessageId> endOfLog() {
        return fence.getLastMessageIdsAsync().thenApply(ids -> ids.get(0));
    }

    /** The last message that the reader can still get. */
    CompletableFuture<MessageId> lastReadable() {
        return reader.getLastMessageIdsAsync().thenApply(ids -> ids.get(0));
    }

    /** Acknowledges what has been read, so that the subscriptions neither show a backlog nor keep the broker from trimming. */
    void release(MessageId end) {
        MessagePosition position = MessagePosition.of(end);
        if (position.isAfter(released)) {
            released = position;
            reader.acknowledgeCumulativeAsync(end);
            fence.acknowledgeCumulativeAsync(end);
        }
    }

    @Nullable
    Message<T> next(int waitMillis) throws PulsarClientException, InterruptedException {
        Message<T> message = receive(waitMillis);
        if (prefetch.hasOverflowed()) {
            throw new PulsarClientException.NotConnectedException();
        }
        if (message != null) {
            prefetch.taken(message);
        }
        return message;
    }

    private @Nullable Message<T> receive(int waitMillis) throws PulsarClientException, InterruptedException {
        if (awaited == null) {
            return reader.receive(waitMillis, MILLISECONDS);
        }
        try {
            Message<T> message = awaited.get(waitMillis, MILLISECONDS);
            awaited = null;
            return message;
        } catch (TimeoutException notYet) {
            return null;
        } catch (ExecutionException e) {
            throw CheckDeadline.asClientException(e);
        }
    }

    /** As {@link #next}, for a long backlog: a nap lets messages gather, where each would otherwise wake this thread. */
    @Nullable
    Message<T> nextOfMany(int waitMillis) throws PulsarClientException, InterruptedException {
        if (mayNap) {
            Message<T> message = next(0);
            if (message != null) {
                return message;
            }
            Thread.sleep(1);
        }
        return next(waitMillis);
    }

    /** Runs {@code signal} once {@link #next} has a message. */
    void whenReadable(Runnable signal) {
        if (awaited == null) {
            awaited = reader.receiveAsync();
            awaited.thenRun(signal);
        } else if (awaited.isDone() && !awaited.isCompletedExceptionally()) {
            signal.run();
        }
    }

    /** Whether the connection was ever lost. The client reconnects, but what happened meanwhile cannot be known. */
    boolean isBroken() {
        return prefetch.hasOverflowed() || wasDisconnected(reader) || wasDisconnected(fence);
    }

    private static boolean wasDisconnected(Consumer<?> consumer) {
        return !consumer.isConnected() || consumer.getLastDisconnectedTimestamp() != 0;
    }

    CompletableFuture<Void> close() {
        prefetch.release();
        return CompletableFuture.allOf(reader.closeAsync(), fence.closeAsync());
    }
}
