package io.delaywheel.internal.runtime;

import io.delaywheel.internal.Threads;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Delayed;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The threads of several wheels. There are four while those keep up. When a step has to wait for one, more are added, so a
 * database that hangs holds the threads of its own wheel and no other's.
 */
public final class SharedThreads {
    private static final int LEAST = 4;
    private static final long WATCH_MS = 5;

    /** A step that has run for this long is taken to wait for its database. */
    private static final long BLOCKED_NS = TimeUnit.MILLISECONDS.toNanos(20);

    private static final long SHRINK_NS = TimeUnit.MILLISECONDS.toNanos(200);

    private final Set<Job> running = ConcurrentHashMap.newKeySet();
    private volatile @Nullable ScheduledThreadPoolExecutor pool;

    public synchronized void start() {
        if (pool == null) {
            ScheduledThreadPoolExecutor started = new ScheduledThreadPoolExecutor(
                    LEAST, task -> Threads.daemon("delay-wheels", task), new ThreadPoolExecutor.DiscardPolicy());
            started.setRemoveOnCancelPolicy(true);
            started.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
            pool = started;
            Threads.daemon("delay-wheels-watch", () -> keepUp(started)).start();
        }
    }

    /** Each thread ends after its step. */
    public synchronized void stop() {
        if (pool != null) {
            pool.shutdown();
            pool = null;
        }
    }

    Repeater repeater() {
        return new Job();
    }

    private void keepUp(ScheduledThreadPoolExecutor threads) {
        long changedNs = System.nanoTime();
        while (!threads.isShutdown()) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(WATCH_MS));
            Thread.interrupted();
            long nowNs = System.nanoTime();
            int size = threads.getCorePoolSize();
            int busy = running.size();
            if (busy >= size
                    && threads.getQueue().peek() instanceof Delayed first
                    && first.getDelay(TimeUnit.MILLISECONDS) <= -WATCH_MS) {
                long blocked = running.stream()
                        .filter(job -> nowNs - job.startedNs > BLOCKED_NS)
                        .count();
                threads.setCorePoolSize(size + (int) Math.max(1, blocked / 2));
                changedNs = nowNs;
            } else if (size > Math.max(LEAST, busy + 1) && nowNs - changedNs > SHRINK_NS) {
                threads.setCorePoolSize(Math.max(LEAST, size - Math.max(1, (size - busy) / 4)));
                changedNs = nowNs;
            }
        }
    }

    private final class Job implements Repeater {
        private LongSupplier step = () -> 0;
        private @Nullable Future<?> next;
        private @Nullable Thread thread;

        /** Tells the run that is planned from one that was cancelled too late. */
        private long plan;

        private boolean wakeable;
        private boolean dismissed;
        private volatile boolean woken;
        private volatile long startedNs;

        @Override
        public synchronized void start(LongSupplier step) {
            this.step = step;
            plan(0);
        }

        private void plan(long waitMs) {
            long own = ++plan;
            wakeable = waitMs > 0;
            ScheduledThreadPoolExecutor threads = pool;
            if (next != null) {
                next.cancel(false);
            }
            next = dismissed || threads == null
                    ? null
                    : threads.schedule(() -> run(own), Math.abs(waitMs), TimeUnit.MILLISECONDS);
        }

        private void run(long own) {
            synchronized (this) {
                if (own != plan || dismissed) {
                    return;
                }
                next = null;
                wakeable = false;
                woken = false;
                thread = Thread.currentThread();
            }
            startedNs = System.nanoTime();
            running.add(this);
            long waitMs = -WATCH_MS;
            try {
                waitMs = step.getAsLong();
            } finally {
                running.remove(this);
                synchronized (this) {
                    thread = null;
                    notifyAll();
                    plan(woken ? Math.min(0, waitMs) : waitMs);
                }
            }
        }

        @Override
        public void wake() {
            if (!woken) {
                synchronized (this) {
                    woken = true;
                    if (wakeable) {
                        plan(0);
                    }
                }
            }
        }

        @Override
        public synchronized void dismiss() {
            dismissed = true;
            plan(0);
        }

        @Override
        public synchronized void awaitEnd(Duration timeout) throws InterruptedException {
            long untilNs = System.nanoTime() + timeout.toNanos();
            while (thread != null && untilNs - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, untilNs - System.nanoTime());
            }
        }

        @Override
        public synchronized @Nullable Thread thread() {
            return thread;
        }
    }
}
