package io.delaywheel.pulsar.internal.publish;

import io.delaywheel.spi.Delivery;

/**
 * Follows the size of the buffer that Pulsar's default batcher takes for each batch. That is the largest batch of late,
 * and counts against the client's memory: after one message of 5 MB, 13 small batches would fill its 64 MB. So a large
 * message goes around the batcher, and few batches are under way while their buffers are mostly empty.
 */
final class BatchBuffer {

    /** For the unanswered batches of one producer. An exactly-once destination has 64. */
    static final long MOST_UNUSED_BYTES = 256 * 1024;

    /** The client takes a quarter off after so many smaller batches. */
    private static final int BATCHES_TO_SHRINK = 12;

    private final boolean grows;
    private long bytes;
    private int smallerBatches;

    /** @param grows false for the batcher by key, which starts each batch afresh */
    BatchBuffer(boolean grows) {
        this.grows = grows;
    }

    boolean isAvoidedBy(Delivery message) {
        return grows && message.payload().size() > OutgoingBatch.BATCH_BYTES;
    }

    /** Takes in a batch that leaves, and tells how much of its buffer is empty. */
    long fill(long batchBytes) {
        long filled = Math.min(batchBytes, OutgoingBatch.BATCH_BYTES);
        long unused = grows ? Math.max(0, bytes - filled) : 0;
        if (filled > bytes * 3 / 4) {
            bytes = Math.max(bytes, filled);
            smallerBatches = 0;
        } else if (++smallerBatches % BATCHES_TO_SHRINK == 0) {
            bytes = bytes * 3 / 4;
        }
        return unused;
    }
}
