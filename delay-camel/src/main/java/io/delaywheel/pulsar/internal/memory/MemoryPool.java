package io.delaywheel.pulsar.internal.memory;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A number of bytes that several holders share. Each may take what the others leave, and a quarter of an even share in
 * any case, so that none starves. Of 32 MB, a lone holder may take 32. Beside one that holds 20 it may take 12, and
 * beside one that holds all, 4.
 *
 * <p>The pool only counts. Its holders compare what they hold with their allowance, and do without the rest.
 */
public final class MemoryPool {

    private final long limitBytes;
    private final AtomicLong usedBytes = new AtomicLong();
    private final AtomicInteger holders = new AtomicInteger();

    public MemoryPool(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** The largest heap that this JVM may have, divided by {@code divisor}. */
    public static MemoryPool ofHeap(int divisor) {
        return new MemoryPool(Heap.MAX_BYTES / divisor);
    }

    public long limitBytes() {
        return limitBytes;
    }

    public Account newAccount() {
        return new Account();
    }

    /** What one holder has of the pool. It is safe for many threads, and costs the others nothing while it is empty. */
    public final class Account {

        private volatile long heldBytes;

        private Account() {}

        public long heldBytes() {
            return heldBytes;
        }

        /** The most that this holder should hold now. */
        public long allowanceBytes() {
            long held = heldBytes;
            int sharing = Math.max(1, holders.get() + (held == 0 ? 1 : 0));
            return Math.max(limitBytes - (usedBytes.get() - held), limitBytes / sharing / 4);
        }

        public synchronized void add(long bytes) {
            set(heldBytes + bytes);
        }

        public synchronized void release(long bytes) {
            set(Math.max(0, heldBytes - bytes));
        }

        public synchronized void releaseAll() {
            set(0);
        }

        private void set(long bytes) {
            usedBytes.addAndGet(bytes - heldBytes);
            if ((heldBytes == 0) != (bytes == 0)) {
                holders.addAndGet(bytes == 0 ? -1 : 1);
            }
            heldBytes = bytes;
        }
    }
}
