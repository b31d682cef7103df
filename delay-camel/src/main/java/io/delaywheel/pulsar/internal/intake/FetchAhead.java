package io.delaywheel.pulsar.internal.intake;

import io.delaywheel.pulsar.internal.memory.MemoryPool;
import io.delaywheel.pulsar.internal.memory.ReceiverQueueSize;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.apache.pulsar.client.api.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Bounds in bytes what one consumer has received and intake has not dealt with yet.
 *
 * <p>At half of the allowance the consumer is paused. The broker still sends what it has permits for, so an entry that
 * passes the whole allowance is dropped, and with it every later one of its partition, which keeps their order. Nothing
 * that is dropped is acknowledged: the next consumer, which has a shorter queue, is sent it again. Where even one entry
 * for each partition is too much, the partitions that got through go on, and the others have their turn a little later.
 */
final class FetchAhead implements AutoCloseable {

    private static final long MAX_BATCH_BYTES = 16L * 1024 * 1024;
    private static final long TURN_NANOS = Duration.ofSeconds(5).toNanos();

    private final MemoryPool.Account account;
    private final ReceiverQueueSize nextQueue;
    private final int queueSize;
    private final Set<String> dropping = new HashSet<>();
    private long firstDropNanos;
    private @Nullable Consumer<?> consumer;
    private int partitions = 1;
    private boolean paused;
    private boolean closed;

    FetchAhead(MemoryPool pool, ReceiverQueueSize nextQueue) {
        this.account = pool.newAccount();
        this.nextQueue = nextQueue;
        this.queueSize = nextQueue.get();
    }

    int queueSize() {
        return queueSize;
    }

    synchronized void subscribed(Consumer<?> subscribed, int partitionCount) {
        consumer = subscribed;
        partitions = Math.max(1, partitionCount);
        pauseOrResume();
    }

    /** Whether an entry that has just arrived is to be kept. It runs on the client's I/O thread. */
    synchronized boolean admit(String partition, long bytes) {
        nextQueue.noteEntry(bytes);
        if (closed || dropping.contains(partition)) {
            return false;
        }
        long allowance = account.allowanceBytes();
        if (account.heldBytes() > allowance / 2 && account.heldBytes() + bytes > allowance) {
            if (dropping.isEmpty()) {
                firstDropNanos = System.nanoTime();
            }
            dropping.add(partition);
            return false;
        }
        account.add(bytes);
        pauseOrResume();
        return true;
    }

    /** The size at which a batch takes no further message. */
    long batchBytes() {
        return Math.max(1, Math.min(MAX_BATCH_BYTES, account.allowanceBytes() / 4));
    }

    /** After a batch, which was empty if nothing came. */
    synchronized void dealtWith(long bytes) {
        if (bytes > 0) {
            account.release(bytes);
        } else {
            // The client empties its queue at a reconnection, and tells nobody.
            account.releaseAll();
        }
        pauseOrResume();
    }

    private void pauseOrResume() {
        boolean full = account.heldBytes() > account.allowanceBytes() / 2;
        if (consumer != null && full != paused) {
            paused = full;
            if (full) {
                consumer.pause();
            } else {
                consumer.resume();
            }
        }
    }

    /** Whether it is time for a new consumer: to be sent what was dropped, or to have a queue that suits better. */
    synchronized boolean needsNewConsumer(boolean idle) {
        if (dropping.isEmpty()) {
            return nextQueue.grow(account.allowanceBytes(), partitions);
        }
        return nextQueue.shrink(queueSize, account.allowanceBytes(), partitions)
                || idle
                || System.nanoTime() - firstDropNanos > TURN_NANOS;
    }

    @Override
    public synchronized void close() {
        closed = true;
        account.releaseAll();
    }
}
