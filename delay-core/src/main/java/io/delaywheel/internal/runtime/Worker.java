package io.delaywheel.internal.runtime;

import io.delaywheel.internal.Text;
import io.delaywheel.internal.Threads;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * A thread that repeats a task until {@link #stop}, whatever the task throws. We never interrupt it, since that would
 * close an embedded database's files, and it ignores the interrupts of others.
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
    private final Semaphore wakeUps = new Semaphore(0);
    private volatile @Nullable Thread thread;
    private volatile boolean stopped;
    private volatile boolean resting = true;
    private volatile long progressNs = System.nanoTime();
    private volatile long slowStepNs;
    private volatile long slowStepEndNs;
    private volatile @Nullable String failure;

    /** @param limit how long it may go without progress before it counts as stalled */
    Worker(String name, OutageLog outages, Duration limit) {
        this.name = name;
        this.outages = outages;
        this.limitNs = limit.toNanos();
    }

    /** @param task does some work, and returns how many milliseconds to wait before the next */
    void start(LongSupplier task) {
        Thread started = new Thread(() -> repeat(task), name);
        started.setDaemon(true);
        thread = started;
        started.start();
    }

    void wake() {
        if (wakeUps.availablePermits() == 0) {
            wakeUps.release();
        }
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
        return Optional.of("Thread " + name + " has made no progress for " + TimeUnit.NANOSECONDS.toSeconds(stalledNs)
                + " s. It " + (error == null ? "is at " + Threads.where(thread) : "fails with " + error) + ".");
    }

    /** Has the thread end after its task, without waiting for that. */
    void dismiss() {
        stopped = true;
        wakeUps.release();
    }

    /** Lets the task finish, and tells whether it did so in time. */
    boolean stop(Duration timeout) {
        dismiss();
        Thread stopping = thread;
        if (stopping == null) {
            return true;
        }
        try {
            stopping.join(Math.max(1, timeout.toMillis()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (stopping.isAlive()) {
            log.warn("Thread {} is still at {}. It ends as soon as that returns.", name, Threads.where(stopping));
        }
        return !stopping.isAlive();
    }

    boolean isAlive() {
        Thread started = thread;
        return started != null && started.isAlive();
    }

    private void repeat(LongSupplier task) {
        CURRENT.set(this);
        while (!stopped) {
            try {
                runOnce(task);
            } catch (InterruptedException e) {
                log.debug("Thread {} ignores an interrupt", name);
            }
        }
    }

    private void runOnce(LongSupplier task) throws InterruptedException {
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
            Thread.sleep(RETRY_MS);
            return;
        }
        rest();
        if (waitMs > 0 && !stopped && wakeUps.tryAcquire(waitMs, TimeUnit.MILLISECONDS)) {
            wakeUps.drainPermits();
        }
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
