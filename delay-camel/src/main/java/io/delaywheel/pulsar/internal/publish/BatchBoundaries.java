package io.delaywheel.pulsar.internal.publish;

import static java.util.Objects.requireNonNull;

import io.delaywheel.Metadata;
import io.delaywheel.spi.Delivery;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Ends the producer's batch wherever the next message must not share it. */
final class BatchBoundaries {

    /** Where Pulsar's producer would end a batch by itself. */
    private static final long BATCH_BYTES = 128 * 1024;

    /** That producer counts only payloads, and a batch that its properties take over the broker's limit fails whole. */
    private static final long UNORDERED_BATCH_BYTES = 256 * 1024;

    /** The part of a message's size that is paid once for a batch. */
    private static final long SHARED_BYTES = Metadata.NONE.size() - 128;

    private final MessageSender sender;
    private final Map<String, byte @Nullable []> orderingKeys = new HashMap<>();
    private @Nullable Delivery previous;
    private boolean ordered;
    private long openBytes;
    private int count;

    BatchBoundaries(MessageSender sender) {
        this.sender = sender;
    }

    /**
     * Prepares for a message, and tells whether it may follow without waiting for the results so far. It may not follow
     * a batch that a topic's size limit could refuse, or it would pass that batch.
     */
    boolean admit(Delivery message, long bytes) {
        Delivery last = previous;
        boolean separate = last != null
                && (sender.refusesBatches()
                        || (message.stamp() == null ? regroupsKey(message.metadata()) : breaksStream(last, message)));
        if (ordered
                && count > 1
                && openBytes > MessageSender.SMALL_BYTES
                && (separate || openBytes + bytes > BATCH_BYTES)) {
            return false;
        }
        boolean full = ordered
                ? openBytes + bytes > BATCH_BYTES
                : openBytes + bytes - count * SHARED_BYTES > UNORDERED_BATCH_BYTES;
        if (separate || (full && count > 0)) {
            sender.flush();
            orderingKeys.clear();
            openBytes = 0;
            count = 0;
        }
        ordered |= message.stamp() != null || message.metadata().key() != null;
        openBytes += bytes;
        count++;
        remember(message.metadata());
        previous = message;
        return true;
    }

    /**
     * The broker drops a whole batch whose first sequence id it has seen, so a replay goes unbatched. And this batcher
     * does not tell keys apart, which Key_Shared needs.
     */
    private static boolean breaksStream(Delivery last, Delivery message) {
        return requireNonNull(message.stamp()).replay()
                || !Objects.equals(last.metadata().key(), message.metadata().key())
                || !Arrays.equals(
                        last.metadata().orderingKey(), message.metadata().orderingKey());
    }

    /** The batcher groups by ordering key where there is one, which could reorder a key that uses several. */
    private boolean regroupsKey(Metadata metadata) {
        return orderingKeys.containsKey(metadata.key())
                && !Arrays.equals(orderingKeys.get(metadata.key()), metadata.orderingKey());
    }

    private void remember(Metadata metadata) {
        if (metadata.key() != null) {
            orderingKeys.put(metadata.key(), metadata.orderingKey());
        }
    }
}
