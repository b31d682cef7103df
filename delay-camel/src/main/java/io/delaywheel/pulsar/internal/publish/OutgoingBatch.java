package io.delaywheel.pulsar.internal.publish;

import io.delaywheel.Metadata;
import io.delaywheel.spi.Delivery;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.MessageIdAdv;

/** The messages between two flushes of a producer, and the rules for which may be among them. */
final class OutgoingBatch {

    /** Where Pulsar's producer would end a batch by itself. */
    static final long BATCH_BYTES = 128 * 1024;

    /** That producer counts only payloads, and a batch that its properties take over the broker's limit fails whole. */
    private static final long UNORDERED_BATCH_BYTES = 256 * 1024;

    /** The part of a message's size that is paid once for a batch. */
    private static final long SHARED_BYTES = Metadata.NONE.size() - 128;

    private final Delivery first;
    private final Flight flight;

    /** The sends without a result, plus one until it is flushed. */
    private final AtomicInteger open = new AtomicInteger(1);

    private boolean ordered;
    private long bytes = SHARED_BYTES;
    private int count;
    private long unusedBufferBytes;
    private volatile long sentNs = System.nanoTime();

    OutgoingBatch(Delivery first, Flight flight) {
        this.flight = flight;
        this.first = first;
    }

    /** Whether a message may join. The producer would end the batch unseen at another schema. */
    boolean takes(Delivery message, long messageBytes, boolean acrossKeys) {
        long limit = ordered || isOrdered(message) ? BATCH_BYTES : UNORDERED_BATCH_BYTES;
        return bytes + messageBytes - SHARED_BYTES <= limit
                && Objects.equals(first.payload().schema(), message.payload().schema())
                && continuesStream(message, acrossKeys);
    }

    /**
     * The broker drops a whole batch whose first sequence id it has seen, so a replay goes unbatched. And the batcher of
     * exactly-once mode does not tell keys apart, which Key_Shared needs.
     */
    private boolean continuesStream(Delivery message, boolean acrossKeys) {
        Delivery.Stamp head = first.stamp();
        Delivery.Stamp stamp = message.stamp();
        if (head == null || stamp == null) {
            return true;
        }
        Metadata own = first.metadata();
        Metadata other = message.metadata();
        return !head.replay()
                && !stamp.replay()
                && (acrossKeys
                        || (Objects.equals(own.key(), other.key())
                                && Arrays.equals(own.orderingKey(), other.orderingKey())));
    }

    void add(Delivery message, long messageBytes) {
        ordered |= isOrdered(message);
        bytes += messageBytes - SHARED_BYTES;
        count++;
    }

    /** Whether a topic's size limit could refuse it, although it takes each of its messages. */
    boolean mayBeRefused() {
        return count > 1 && bytes > MessageSender.SMALL_BYTES;
    }

    Flight flight() {
        return flight;
    }

    void expectResult() {
        open.incrementAndGet();
    }

    /** Counts a result or the flush, on any thread, and tells whether it was the last. */
    boolean countDown() {
        return open.decrementAndGet() == 0;
    }

    long unusedBufferBytes() {
        return unusedBufferBytes;
    }

    void leaves(BatchBuffer buffer) {
        unusedBufferBytes = buffer.isAvoidedBy(first) ? 0 : buffer.fill(bytes);
        flight.addBatch();
        sentNs = System.nanoTime();
    }

    /** Times each entry that the producer has made of this batch, by its first message. */
    void acknowledged(Delivery message, MessageId id) {
        if (id instanceof MessageIdAdv stored && stored.getBatchIndex() <= 0) {
            Delivery.Stamp stamp = message.stamp();
            flight.entryAcknowledged(
                    stamp == null ? stored.getPartitionIndex() : stamp.partition(), System.nanoTime() - sentNs);
        }
    }

    private static boolean isOrdered(Delivery message) {
        return message.stamp() != null || message.metadata().key() != null;
    }
}
