package io.delaywheel.pulsar.internal.compacted;

import io.delaywheel.Limits;
import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.CompactedOptions;
import io.delaywheel.pulsar.CompactedReadException.Reason;
import io.delaywheel.pulsar.internal.memory.Heap;
import io.delaywheel.pulsar.internal.memory.MemoryPool;
import io.delaywheel.pulsar.internal.memory.ReceiverQueueSize;
import io.delaywheel.pulsar.internal.memory.Sizes;

/**
 * The bytes that one snapshot, reader or listener holds, and how many it may.
 *
 * <p>What can be fetched again has an allowance, and is let go beyond that: messages that were fetched ahead, and values
 * that wait for the caller. What cannot is <i>kept</i>: the keys, and a snapshot's values. When that passes the limit,
 * the read is refused. With no limit set, the allowances come from pools of the whole JVM, and what is kept may grow
 * until the heap is full.
 */
public final class ReaderMemory {

    /** What becomes of a value until the caller takes it. */
    public enum Values {
        /** It is held, since a snapshot or a table has all at once. */
        KEPT,
        /** It is held while there is room, and else fetched again when its turn comes. */
        FETCHED_AGAIN
    }

    private static final MemoryPool FETCHED_AHEAD = MemoryPool.ofHeap(16);
    private static final MemoryPool WAITING = MemoryPool.ofHeap(8);

    /** The growth between two looks at the heap. */
    private static final long STEP_BYTES = Heap.MAX_BYTES / 256;

    /** A key's entry, position, place in the table and string, without the characters. */
    private static final long KEY_BYTES = 200;

    private final String topic;
    private final long limitBytes;
    private final boolean keepsValues;
    private final MemoryPool.Account fetchedAhead;
    private final MemoryPool.Account values;
    private final ReceiverQueueSize receiverQueue;
    private volatile int partitions = 1;
    private long keys;
    private long keyBytes;
    private long nextLookAtBytes = STEP_BYTES;
    private long offeredBytes;
    private boolean heapIsTight;

    public ReaderMemory(String topic, CompactedOptions options, Values kind) {
        this.topic = topic;
        this.limitBytes = options.maxMemoryBytes();
        this.keepsValues = kind == Values.KEPT;
        this.fetchedAhead = (limitBytes == 0 ? FETCHED_AHEAD : new MemoryPool(limitBytes / 8)).newAccount();
        this.values = (limitBytes == 0 ? WAITING : new MemoryPool(limitBytes / 4)).newAccount();
        this.receiverQueue = new ReceiverQueueSize(options.receiverQueueSize());
    }

    boolean keepsValues() {
        return keepsValues;
    }

    static long bytesOfKey(String key) {
        return KEY_BYTES + key.length();
    }

    /** Throws unless a write that adds these bytes can be kept. */
    void requireRoom(long moreKeyBytes, long moreValueBytes) {
        long kept = keyBytes + moreKeyBytes + (keepsValues ? values.heldBytes() + moreValueBytes : 0);
        if (limitBytes > 0) {
            if (kept > limitBytes / 4 * (keepsValues ? 3 : 2)) {
                throw tooLarge(
                        kept,
                        "which is over " + (keepsValues ? "three quarters" : "half") + " of the limit of "
                                + Sizes.text(limitBytes) + ". Raise");
            }
        } else if (kept > nextLookAtBytes) {
            if (Heap.isFull()) {
                throw tooLarge(
                        kept,
                        "and the heap is at the limit of " + Heap.FULL_PERCENT + "% of " + Sizes.text(Heap.MAX_BYTES)
                                + ". Raise -Xmx, or replace that limit with");
            }
            nextLookAtBytes = kept + STEP_BYTES;
        } else {
            nextLookAtBytes = Math.min(nextLookAtBytes, kept + 2 * STEP_BYTES);
        }
    }

    private ScanException tooLarge(long keptBytes, String limit) {
        return new ScanException(
                Reason.TOO_LARGE,
                Text.quote(topic) + " does not fit in memory: after " + keys + " keys, the "
                        + (keepsValues ? "keys and values need " : "keys need ") + Sizes.text(keptBytes) + ", " + limit
                        + " the maxMemoryBytes option (delay.compacted.max-memory-size)."
                        + (keepsValues ? " A reader or a listener needs room only for the keys." : ""),
                null);
    }

    void addKey(String key) {
        keys++;
        keyBytes += bytesOfKey(key);
    }

    void releaseKey(String key) {
        keys--;
        keyBytes -= bytesOfKey(key);
    }

    /** Whether a value that adds these bytes is to be held. */
    boolean mayHoldValue(long moreBytes) {
        long held = values.heldBytes() + moreBytes;
        return keepsValues || (held <= values.allowanceBytes() && !isOutOfHeap(moreBytes));
    }

    /** Values can be far larger decoded than they are counted, so a tight heap stops more of them too. */
    boolean isOutOfHeap(long moreBytes) {
        offeredBytes += Math.abs(moreBytes);
        if (offeredBytes > STEP_BYTES) {
            offeredBytes = 0;
            heapIsTight = Heap.isTight();
        }
        return heapIsTight && values.heldBytes() + moreBytes > STEP_BYTES;
    }

    void changeValues(long moreBytes) {
        values.add(moreBytes);
    }

    /** How much to fetch again at once. Values further back in the line must not leave it without room. */
    long refillBytes() {
        long allowance = values.allowanceBytes();
        return Math.max(allowance / 2 - values.heldBytes(), allowance / 4);
    }

    /** The room for remembered deletes, and as much again for the keys that a listener is to try again. */
    public long bookkeepingBytes() {
        return (limitBytes == 0 ? Heap.MAX_BYTES : limitBytes) / 16;
    }

    MemoryPool.Account fetchedAhead() {
        return fetchedAhead;
    }

    ReceiverQueueSize receiverQueue() {
        return receiverQueue;
    }

    void expectPartitions(int count) {
        partitions = Math.max(1, count);
    }

    void shrinkReceiverQueue(int overflowed) {
        receiverQueue.shrink(overflowed, fetchedAhead.allowanceBytes(), partitions);
    }

    /** A queue that fits even if every entry is as large as a stock broker allows, for readers that count no bytes. */
    int safeReceiverQueue() {
        long entryBytes = Math.max(Limits.DEFAULT_MESSAGE_BYTES, receiverQueue.largestEntryBytes());
        return (int) Math.max(1, Math.min(Integer.MAX_VALUE, values.allowanceBytes() / entryBytes));
    }

    /** When the table has been emptied. */
    void releaseTable() {
        values.releaseAll();
        keys = 0;
        keyBytes = 0;
    }
}
