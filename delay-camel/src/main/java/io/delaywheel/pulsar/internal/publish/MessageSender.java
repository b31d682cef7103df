package io.delaywheel.pulsar.internal.publish;

import io.delaywheel.Metadata;
import io.delaywheel.PayloadSchema;
import io.delaywheel.pulsar.internal.payload.DeliverAt;
import io.delaywheel.pulsar.publish.DestinationSettings;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.PublishResult;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.TypedMessageBuilder;

/**
 * One Pulsar producer, and what the broker has been seen to accept through it.
 *
 * <p>Messages are sent in a pipeline, so a message that the broker turns down is passed by those behind it. That is
 * why one with a new schema, or larger than any before, goes alone and the rest wait for its result.
 */
final class MessageSender {

    /** Entries up to this size are taken to pass any topic's size limit. */
    static final long SMALL_BYTES = 4 * 1024;

    static final Duration CLOSE_WAIT = Duration.ofSeconds(5);

    private final Producer<byte[]> producer;
    private final BrokerIds ids;
    private final boolean acrossKeys;
    private final BatchBuffer buffer;
    private final Set<Runnable> closeHooks = ConcurrentHashMap.newKeySet();
    private final Set<Optional<PayloadSchema>> acceptedSchemas = ConcurrentHashMap.newKeySet();
    private final AtomicLong acceptedBytes = new AtomicLong(SMALL_BYTES);
    private final AtomicBoolean closed = new AtomicBoolean();
    private final CompletableFuture<Void> closing = new CompletableFuture<>();
    private volatile boolean refusesBatches;

    MessageSender(Producer<byte[]> producer, DestinationSettings settings, Set<Optional<PayloadSchema>> accepted) {
        this.producer = producer;
        this.ids = new BrokerIds(producer.getTopic());
        this.acrossKeys = settings.batchAcrossKeys();
        this.buffer = new BatchBuffer(acrossKeys || settings.exactlyOnce());
        acceptedSchemas.addAll(accepted);
    }

    PublishResult acknowledged(MessageId id) {
        return ids.acknowledged(id);
    }

    boolean isConnected() {
        return !closed.get() && producer.isConnected();
    }

    boolean isClosed() {
        return closed.get();
    }

    long lastSequence() {
        return producer.getLastSequenceId();
    }

    /** Fails every pending send, so that the client cannot resend it later. */
    CompletableFuture<Void> close() {
        if (closed.compareAndSet(false, true)) {
            var unused = producer.closeAsync()
                    .exceptionally(error -> null)
                    .completeOnTimeout(null, CLOSE_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                    .thenRun(() -> {
                        closeHooks.forEach(Runnable::run);
                        closing.complete(null);
                    });
        }
        return closing.copy();
    }

    /** Runs a hook if a closing ends before some work does. */
    void onCloseBefore(CompletableFuture<?> work, Runnable hook) {
        closeHooks.add(hook);
        var unused = work.whenComplete((result, error) -> closeHooks.remove(hook));
    }

    BatchBuffer buffer() {
        return buffer;
    }

    boolean batchesAcrossKeys() {
        return acrossKeys;
    }

    /** Whether the broker has accepted this message's schema, and an entry of its size. */
    boolean isProven(Delivery message, long bytes) {
        return bytes <= acceptedBytes.get() && (isPlainDelete(message) || acceptedSchemas.contains(schemaOf(message)));
    }

    /** Whether an entry has run into the topic's or the broker's size limit, so that messages go one to an entry. */
    boolean refusesBatches() {
        return refusesBatches;
    }

    void accepted(Delivery message, long bytes) {
        acceptedBytes.accumulateAndGet(bytes, Math::max);
        if (!isPlainDelete(message)) {
            acceptedSchemas.add(schemaOf(message));
        }
    }

    void refusedAsTooLarge() {
        refusesBatches = true;
        acceptedBytes.set(SMALL_BYTES);
    }

    void flush() {
        producer.flushAsync().exceptionally(reportedBySends -> null);
    }

    CompletableFuture<MessageId> send(Delivery message) {
        TypedMessageBuilder<byte[]> builder;
        try {
            builder = build(message);
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(new PublishFailures.UnsendableException(e));
        }
        return builder.sendAsync();
    }

    @SuppressWarnings("NullAway") // Pulsar takes a null value for a delete
    private TypedMessageBuilder<byte[]> build(Delivery message) {
        TypedMessageBuilder<byte[]> builder = isPlainDelete(message)
                ? producer.newMessage()
                : producer.newMessage(StoredSchema.of(message.payload().schema()));
        Metadata metadata = message.metadata();
        if (metadata.key() != null && metadata.binaryKey()) {
            builder.keyBytes(Base64.getDecoder().decode(metadata.key()));
        } else if (metadata.key() != null) {
            builder.key(metadata.key());
        }
        if (metadata.orderingKey() != null) {
            builder.orderingKey(metadata.orderingKey());
        }
        if (metadata.eventTime() != null) {
            builder.eventTime(metadata.eventTime().toEpochMilli());
        }
        if (message.stamp() != null) {
            builder.sequenceId(message.stamp().sequence());
        }
        if (buffer.isAvoidedBy(message)) {
            builder.deliverAt(DeliverAt.UNDELAYED_MS);
        }
        return builder.properties(message.properties()).value(message.payload().bytes());
    }

    /** A delete that names no schema fits whichever the producer has. */
    private static boolean isPlainDelete(Delivery message) {
        return message.payload().bytes() == null && message.payload().schema() == null;
    }

    private static Optional<PayloadSchema> schemaOf(Delivery message) {
        return Optional.ofNullable(message.payload().schema());
    }
}
