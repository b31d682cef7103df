package io.delaywheel.internal.runtime;

import io.delaywheel.internal.Text;
import io.delaywheel.internal.Threads;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * Repeats a task until {@link #stop}, whatever the task throws, and notices when it makes no progress. It ignores interrupts.
 */
final class Worker {

    private static final Logger log = LoggerFactory.getLogger(Worker.class);
    private static final ThreadLocal<Worker> CURRENT = new ThreadLocal<>();
    private static final long RETRY_MS = 250;
    private static final long SLOW_STEP_COUNTS_NS = TimeUnit.MINUTES.toNanos(10);
    private static final int MOST_LIMITS = 10;

    private final String name;
    private final OutageLog outages;
    private final long limitNs;
    private final Repeater repeater;
    private volatile boolean stopped;
    private volatile boolean resting = true;
    private volatile long progressNs = System.nanoTime();
    private volatile long slowStepNs;
    private volatile long slowStepEndNs;
    private volatile @Nullable String failure;

    /** @param limit how long it may go without progress before it counts as stalled */
    Worker(String name, OutageLog outages, Duration limit, @Nullable Sharing sharing) {
        this.name = name;
        this.repeater =
                sharing == null ? new OwnThread(name) : sharing.threads().repeater();
        this.outages = outages;
        this.limitNs = limit.toNanos();
    }

    /** @param task does some work, and returns the wait before the next, as a step of a {@link Repeater} does */
    void start(LongSupplier task) {
        repeater.start(() -> {
            CURRENT.set(this);
            try {
                return runOnce(task);
            } finally {
                CURRENT.remove();
            }
        });
    }

    void wake() {
        repeater.wake();
    }

    /** Notes that the calling thread's task, if it is a worker's, gets on. Tells whether the task is still wanted. */
    static boolean progress() {
        Worker current = CURRENT.get();
        if (current == null) {
            return true;
        }
        if (current.failure == null) {
            current.endStep();
        }
        return !current.stopped;
    }

    /** Why it has made no progress for too long, if so. */
    Optional<String> stall() {
        if (resting) {
            return Optional.empty();
        }
        long nowNs = System.nanoTime();
        long stalledNs = nowNs - progressNs;
        // Where every step is this slow, giving the shards up each time would let nothing through.
        long slowNs = nowNs - slowStepEndNs < SLOW_STEP_COUNTS_NS ? slowStepNs : 0;
        if (stalledNs <= Math.min(Math.max(limitNs, 2 * slowNs), MOST_LIMITS * limitNs)) {
            return Optional.empty();
        }
        String error = failure;
        return Optional.of(
                "Thread " + name + " has made no progress for " + TimeUnit.NANOSECONDS.toSeconds(stalledNs) + " s. It "
                        + (error == null ? "is at " + Threads.where(repeater.thread()) : "fails with " + error) + ".");
    }

    /** Has the thread end after its task, without waiting for that. */
    void dismiss() {
        stopped = true;
        repeater.dismiss();
    }

    /** Lets the task finish, and tells whether it did so in time. */
    boolean stop(Duration timeout) {
        dismiss();
        try {
            repeater.awaitEnd(timeout);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        Thread stopping = repeater.thread();
        if (stopping != null) {
            log.warn("Thread {} is still at {}. It ends as soon as that returns.", name, Threads.where(stopping));
        }
        return stopping == null;
    }

    boolean isAlive() {
        return repeater.thread() != null;
    }

    private long runOnce(LongSupplier task) {
        Thread.interrupted();
        if (resting) {
            progressNs = System.nanoTime();
            resting = false;
        }
        long waitMs;
        try {
            waitMs = task.getAsLong();
            outages.worked(name);
        } catch (Throwable e) {
            outages.failed(name, e);
            // A database that fails does so for the other instances too, so it is no reason to hand shards over.
            if (e instanceof DataAccessException) {
                rest();
            } else {
                failure = Text.reason(e);
            }
            return -RETRY_MS;
        }
        rest();
        return waitMs;
    }

    private void rest() {
        endStep();
        failure = null;
        resting = true;
    }

    private void endStep() {
        long nowNs = System.nanoTime();
        if (nowNs - progressNs > limitNs / 2) {
            slowStepNs = nowNs - progressNs;
            slowStepEndNs = nowNs;
        }
        progressNs = nowNs;
    }
}
