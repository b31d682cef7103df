package io.delaywheel.pulsar.internal.memory;

/**
 * The receiver queue for the next consumer of a topic. Pulsar counts that queue in messages, and cannot be told a size in
 * bytes. So it starts long, and is shortened once a consumer has been sent more than it may hold.
 *
 * <p>The unit is the entry: for each free place the broker may send a whole batch.
 */
public final class ReceiverQueueSize {

    /** How many entries show that a topic's messages have become smaller. */
    private static final int SAMPLE = 1000;

    private final int longest;
    private int size;
    private long largestEntryBytes = 1;
    private int entriesInSample;
    private long largestInSample;

    /** Zero until a sample is full, and again once {@link #grow} has judged it. */
    private long largestInFullSample;

    public ReceiverQueueSize(int longest) {
        this.longest = longest;
        this.size = longest;
    }

    public synchronized int get() {
        return size;
    }

    public synchronized void noteEntry(long bytes) {
        largestEntryBytes = Math.max(largestEntryBytes, bytes);
        largestInSample = Math.max(largestInSample, bytes);
        if (++entriesInSample == SAMPLE) {
            largestInFullSample = largestInSample;
            largestInSample = 0;
            entriesInSample = 0;
        }
    }

    public synchronized long largestEntryBytes() {
        return largestEntryBytes;
    }

    /** After a queue of {@code overflowed} places proved too long. Returns whether the next one is shorter. */
    public synchronized boolean shrink(int overflowed, long allowanceBytes, int partitions) {
        size = Math.min(size, Math.max(1, Math.min(overflowed / 2, fitting(allowanceBytes, partitions))));
        return size < overflowed;
    }

    /** Lengthens the queue if the latest entries allow so much more that a new consumer pays. Returns whether it did. */
    public synchronized boolean grow(long allowanceBytes, int partitions) {
        if (largestInFullSample == 0) {
            return false;
        }
        largestEntryBytes = Math.max(largestInFullSample, largestInSample);
        largestInFullSample = 0;
        int fitting = fitting(allowanceBytes, partitions);
        if (fitting / 4 < size) {
            return false;
        }
        size = fitting;
        return true;
    }

    /** The queues of all partitions together take half of the allowance. */
    private int fitting(long allowanceBytes, int partitions) {
        return (int) Math.min(longest, allowanceBytes / 2 / partitions / largestEntryBytes);
    }
}
