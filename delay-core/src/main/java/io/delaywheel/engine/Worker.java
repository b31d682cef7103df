package io.delaywheel.engine;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A thread that repeats a task. It is never interrupted, since that would close an embedded database's files. */
final class Worker {

    private static final Logger log = LoggerFactory.getLogger(Worker.class);
    private static final long RETRY_MS = 250;

    private final String name;
    private final Outages outages;
    private final Semaphore wakeUps = new Semaphore(0);
    private volatile @Nullable Thread thread;

    Worker(String name, Outages outages) {
        this.name = name;
        this.outages = outages;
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

    /** Lets the task finish, and tells whether it did so in time. */
    boolean stop(Duration timeout) {
        Thread stopping = thread;
        thread = null;
        if (stopping == null) {
            return true;
        }
        wakeUps.release();
        try {
            stopping.join(Math.max(1, timeout.toMillis()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (stopping.isAlive()) {
            log.warn("Thread {} is still waiting for the database. It ends as soon as that answers.", name);
        }
        return !stopping.isAlive();
    }

    private boolean isWanted() {
        return Thread.currentThread().equals(thread);
    }

    private void repeat(LongSupplier task) {
        try {
            while (isWanted()) {
                runOnce(task);
            }
        } catch (InterruptedException e) {
            log.error("Thread {} was interrupted and ends. Restart the engine to deliver again.", name);
        }
    }

    private void runOnce(LongSupplier task) throws InterruptedException {
        long waitMs;
        try {
            waitMs = task.getAsLong();
            outages.worked(name);
        } catch (RuntimeException | Error e) {
            outages.failed(name, e);
            Thread.sleep(RETRY_MS);
            return;
        }
        if (waitMs > 0 && isWanted() && wakeUps.tryAcquire(waitMs, TimeUnit.MILLISECONDS)) {
            wakeUps.drainPermits();
        }
    }
}
