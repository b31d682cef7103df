package io.delaywheel.pulsar;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.internal.compacted.CheckDeadline;
import io.delaywheel.pulsar.internal.compacted.KeyState;
import io.delaywheel.pulsar.internal.compacted.KeyTable;
import io.delaywheel.pulsar.internal.compacted.ReaderSetup;
import io.delaywheel.pulsar.internal.compacted.Scan;
import io.delaywheel.pulsar.internal.compacted.ScanException;
import io.delaywheel.pulsar.internal.compacted.ValueDecoder;
import io.delaywheel.pulsar.internal.listener.HandlerThread;
import io.delaywheel.pulsar.internal.listener.TimedDecoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hands over every live key of a topic and then every change, never a value that the broker had already replaced when
 * the call began. Updates come in the order of each key's latest write; a key that keeps being rewritten while it waits
 * stops giving up its place. A delete is reported for each key that the caller was given or said it knew.
 *
 * <p>It starts no thread: each call asks the broker where the topic ends and reads up to there. Calls from several
 * threads take turns. After a failure it can be called again, and has lost nothing.
 */
public final class CompactedReader<T> implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(CompactedReader.class);

    /** How often a waiting call checks again, to notice a lost broker or a new partition. */
    private static final long RECHECK_NANOS = Duration.ofSeconds(1).toNanos();

    private static final int MAX_WARNINGS_PER_CALL = 10;

    private final ReaderSetup<T> setup;
    private final KeyTable<T> table;
    private final Scan scan;
    private final Consumer<AutoCloseable> onClose;
    private final ReentrantLock turn = new ReentrantLock(true);
    private final Semaphore wakeUp = new Semaphore(0);
    private boolean hasLostChanges;
    private volatile boolean closed;
    private volatile boolean caughtUp;
    private volatile @Nullable Long checkedNanos;

    CompactedReader(ReaderSetup<T> setup, Collection<String> knownKeys, Consumer<AutoCloseable> onClose) {
        this(setup, knownKeys, onClose, null);
    }

    /** @param calls the thread of the listener or table that is this reader's only caller, if it has one */
    CompactedReader(
            ReaderSetup<T> setup,
            Collection<String> knownKeys,
            Consumer<AutoCloseable> onClose,
            @Nullable HandlerThread calls) {
        ValueDecoder<T> decoder = calls == null
                ? (key, message) -> KeyState.decode(setup.topic(), key, message)
                : new TimedDecoder<>(setup.topic(), calls, turn, () -> closed, this::readAgain);
        this.setup = setup;
        try {
            this.table = new KeyTable<>(setup.topic(), setup.options().maxKeys(), setup.memory(), knownKeys, decoder);
        } catch (ScanException e) {
            throw new CompactedReadException(e);
        }
        this.scan = Scan.of(setup, table, calls != null);
        this.onClose = onClose;
    }

    /**
     * The next update, or none if nothing changes within {@code timeout}. The freshness check comes first even when that
     * is zero, and has the limits of {@link CompactedOptions}.
     *
     * @throws CompactedReadException if freshness cannot be checked
     * @throws IllegalStateException if this reader is closed, or gets closed meanwhile
     */
    public Optional<Update<T>> receive(Duration timeout) {
        return receiveBatch(1, timeout).stream().findFirst();
    }

    /**
     * As {@link #receive}, with up to {@code maxUpdates} updates of different keys for the price of one freshness check.
     * It returns as soon as there is one, and with no more values than its memory holds at a time.
     */
    public List<Update<T>> receiveBatch(int maxUpdates, Duration timeout) {
        CompactedOptions.positive("maxUpdates", maxUpdates);
        if (timeout.isNegative()) {
            throw new IllegalArgumentException("The timeout must be zero or more, not " + timeout + ".");
        }
        long startNanos = System.nanoTime();
        long timeoutNanos = NANOSECONDS.convert(timeout);
        while (true) {
            long leftNanos;
            turn.lock();
            try {
                wakeUp.drainPermits();
                checkInTurn();
                List<Update<T>> updates = take(maxUpdates);
                leftNanos = timeoutNanos - (System.nanoTime() - startNanos);
                if (!updates.isEmpty() || leftNanos <= 0) {
                    return updates;
                }
                scan.whenReadable(wakeUp::release);
            } finally {
                endTurn();
            }
            if (!awaitMessage(Math.min(leftNanos, RECHECK_NANOS)) && leftNanos <= RECHECK_NANOS) {
                return List.of();
            }
        }
    }

    /** Whether every key that was live at the first freshness check has been handed over. Once true, it stays so. */
    public boolean isCaughtUp() {
        return caughtUp;
    }

    /** Every update after one check, as this reader's only call. */
    List<Update<T>> receiveAll() {
        turn.lock();
        try {
            checkInTurn();
            table.keepOnlyTheLine();
            return take(Integer.MAX_VALUE);
        } finally {
            endTurn();
        }
    }

    /** Gives a table all changes after one check. If that breaks off, what was taken is lost, and no later check passes. */
    void receiveChanges(Consumer<Update<T>> taker) {
        turn.lock();
        try {
            if (hasLostChanges) {
                throw new CompactedReadException(
                        CompactedReadException.Reason.TOO_LARGE,
                        "The table of " + Text.quote(setup.topic())
                                + " has run out of memory, and lacks changes. Raise -Xmx, and make it anew.",
                        null);
            }
            checkInTurn();
            hasLostChanges = true;
            take(Integer.MAX_VALUE).forEach(taker);
            hasLostChanges = false;
        } finally {
            endTurn();
        }
    }

    /** Runs a signal, the same each time, once there is a change. */
    void whenChanged(Runnable signal) {
        turn.lock();
        try {
            scan.whenReadable(signal);
        } finally {
            endTurn();
        }
    }

    /** Before the first check, takes in a key that the caller holds, with the mark of its value. */
    void know(String key, long mark) {
        turn.lock();
        try {
            table.know(key, mark);
        } catch (ScanException e) {
            throw new CompactedReadException(e);
        } finally {
            endTurn();
        }
    }

    /** The time since the last check that passed began. */
    @Nullable
    Duration age() {
        Long startNanos = checkedNanos;
        return startNanos == null ? null : Duration.ofNanos(System.nanoTime() - startNanos);
    }

    void check() {
        turn.lock();
        try {
            checkInTurn();
        } finally {
            endTurn();
        }
    }

    private void checkInTurn() {
        if (closed) {
            throw CheckDeadline.closed(setup);
        }
        long startNanos = System.nanoTime();
        try {
            scan.check(() -> closed);
            checkedNanos = startNanos;
        } catch (ScanException e) {
            throw new CompactedReadException(e);
        }
        caughtUp = table.isCaughtUp();
    }

    private void readAgain() {
        turn.lock();
        try {
            scan.disconnect();
        } finally {
            endTurn();
        }
    }

    /** Whoever has the turn after the close cleans up, since {@link #close} may have given up waiting for it. */
    private void endTurn() {
        try {
            if (closed) {
                scan.close();
                table.clear();
            }
        } finally {
            turn.unlock();
        }
    }

    private List<Update<T>> take(int maxUpdates) {
        List<Update<T>> updates = new ArrayList<>();
        int undecodable = 0;
        while (updates.size() < maxUpdates) {
            KeyState<T> next = table.take();
            if (next == null) {
                break;
            }
            Update<T> update = new Update<>(next);
            updates.add(update);
            setup.counts().increment(CompactedCount.UPDATES);
            if (update.failure().isPresent()) {
                setup.counts().increment(CompactedCount.UNDECODABLE);
                if (undecodable++ < MAX_WARNINGS_PER_CALL) {
                    log.warn("{}", update.failure().get().getMessage());
                }
            }
        }
        caughtUp = table.isCaughtUp();
        return updates;
    }

    private boolean awaitMessage(long nanos) {
        try {
            return closed || wakeUp.tryAcquire(nanos, NANOSECONDS);
        } catch (InterruptedException e) {
            throw new CompactedReadException(CheckDeadline.interrupted(setup, e));
        }
    }

    /** Takes back the value of an update, within the limit of memory. Returns what to give to {@link #offerAgain}. */
    Update<T> setAside(Update<T> update) {
        turn.lock();
        try {
            return new Update<>(table.setAside(update.state()));
        } finally {
            endTurn();
        }
    }

    /** Makes the keys of the last batch the next to be handed over, with whatever their latest states are by then. */
    void putBack(List<Update<T>> updates) {
        turn.lock();
        try {
            for (int i = updates.size() - 1; i >= 0; i--) {
                table.putBack(updates.get(i).state());
            }
        } finally {
            endTurn();
        }
    }

    /** Has the key of an update handed over again, with whatever its latest state is by then. */
    void offerAgain(Update<T> update) {
        turn.lock();
        try {
            table.offerAgain(update.state());
        } finally {
            endTurn();
        }
    }

    /**
     * Ends calls in progress and removes the temporary subscriptions. A call that is blocked in the schema is waited for
     * no longer than {@link CompactedOptions#timeout()}, and removes them when it returns.
     */
    @Override
    public void close() {
        closed = true;
        wakeUp.release(wakeUp.getQueueLength() + 1);
        if (awaitTurn()) {
            endTurn();
        } else {
            log.warn(
                    "A read of {} is still running after the close. Its subscriptions stay until it returns.",
                    Text.quote(setup.topic()));
        }
        onClose.accept(this);
    }

    private boolean awaitTurn() {
        boolean interrupted = Thread.interrupted();
        try {
            return turn.tryLock(setup.options().timeout().toNanos(), NANOSECONDS);
        } catch (InterruptedException e) {
            interrupted = true;
            return turn.tryLock();
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
