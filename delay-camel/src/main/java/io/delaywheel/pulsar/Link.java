package io.delaywheel.pulsar;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.ConsumerBuilder;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.SubscriptionMode;
import org.jspecify.annotations.Nullable;

/**
 * Two temporary subscriptions on one partition. A compacted reader brings the messages from the start. A plain consumer
 * that receives nothing tells where the log ends: the reader's own answer moves backwards when a compaction removes
 * deletes from the end, and would hide them.
 */
@SuppressWarnings("FutureReturnValueIgnored") // acknowledgements and clean-ups whose failure changes nothing
final class Link<T> {

    private final Reader<T> reader;
    private final Consumer<T> fence;
    private @Nullable CompletableFuture<Message<T>> awaited;
    private Position released = Position.NONE;

    private Link(Reader<T> reader, Consumer<T> fence) {
        this.reader = reader;
        this.fence = fence;
    }

    static <T> CompletableFuture<Link<T>> open(Source<T> source, String partition) {
        ConsumerBuilder<T> fenceBuilder = source.client()
                .get()
                .newConsumer(source.schema())
                .topic(partition)
                .subscriptionName(source.newSubscriptionName())
                .subscriptionMode(SubscriptionMode.NonDurable)
                .receiverQueueSize(0);
        return source.newReader(partition)
                .readCompacted(true)
                .startMessageId(MessageId.earliest)
                .createAsync()
                .thenCompose(reader -> fenceBuilder
                        .subscribeAsync()
                        .whenComplete((fence, failure) -> {
                            if (failure != null) {
                                reader.closeAsync();
                            }
                        })
                        .thenApply(fence -> new Link<>(reader, fence)));
    }

    /** The last message ever acknowledged to a producer; none if all are trimmed, though compacted ones may remain. */
    CompletableFuture<MessageId> endOfLog() {
        return fence.getLastMessageIdsAsync().thenApply(ids -> ids.get(0));
    }

    /** The last message that the reader can still get. */
    CompletableFuture<MessageId> lastReadable() {
        return reader.getLastMessageIdsAsync().thenApply(ids -> ids.get(0));
    }

    /** Moves the idle subscription along, so that it neither shows a backlog nor keeps the broker from trimming. */
    void release(MessageId end) {
        Position position = Position.of(end);
        if (position.isAfter(released)) {
            released = position;
            fence.acknowledgeCumulativeAsync(end);
        }
    }

    @Nullable
    Message<T> next(int waitMillis) throws PulsarClientException, InterruptedException {
        if (awaited == null) {
            return reader.readNext(waitMillis, MILLISECONDS);
        }
        try {
            Message<T> message = awaited.get(waitMillis, MILLISECONDS);
            awaited = null;
            return message;
        } catch (TimeoutException notYet) {
            return null;
        } catch (ExecutionException e) {
            throw Patience.asClientException(e);
        }
    }

    /** Runs {@code signal} once {@link #next} has a message. */
    void whenReadable(Runnable signal) {
        if (awaited == null) {
            awaited = reader.readNextAsync();
            awaited.thenRun(signal);
        } else if (awaited.isDone() && !awaited.isCompletedExceptionally()) {
            signal.run();
        }
    }

    /** Whether the connection was ever lost. The client reconnects, but what happened meanwhile cannot be known. */
    boolean isBroken() {
        return fence.getLastDisconnectedTimestamp() != 0 || !fence.isConnected() || !reader.isConnected();
    }

    CompletableFuture<Void> close() {
        return CompletableFuture.allOf(reader.closeAsync(), fence.closeAsync());
    }
}
