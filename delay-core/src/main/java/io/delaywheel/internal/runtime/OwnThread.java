package io.delaywheel.internal.runtime;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats a step on a thread that does nothing else. */
final class OwnThread implements Repeater {
    private static final Logger log = LoggerFactory.getLogger(OwnThread.class);

    private final String name;
    private final Semaphore wakeUps = new Semaphore(0);
    private volatile @Nullable Thread thread;
    private volatile boolean dismissed;

    OwnThread(String name) {
        this.name = name;
    }

    @Override
    public void start(LongSupplier step) {
        Thread started = new Thread(() -> repeat(step), name);
        started.setDaemon(true);
        thread = started;
        started.start();
    }

    private void repeat(LongSupplier step) {
        while (!dismissed) {
            try {
                long waitMs = step.getAsLong();
                if (waitMs < 0) {
                    Thread.sleep(-waitMs);
                } else if (waitMs > 0 && !dismissed && wakeUps.tryAcquire(waitMs, TimeUnit.MILLISECONDS)) {
                    wakeUps.drainPermits();
                }
            } catch (InterruptedException e) {
                log.debug("Thread {} ignores an interrupt", name);
            }
        }
    }

    @Override
    public void wake() {
        if (wakeUps.availablePermits() == 0) {
            wakeUps.release();
        }
    }

    @Override
    public void dismiss() {
        dismissed = true;
        wakeUps.release();
    }

    @Override
    public void awaitEnd(Duration timeout) throws InterruptedException {
        Thread started = thread;
        if (started != null) {
            started.join(Math.max(1, timeout.toMillis()));
        }
    }

    @Override
    public @Nullable Thread thread() {
        Thread started = thread;
        return started != null && started.isAlive() ? started : null;
    }
}
