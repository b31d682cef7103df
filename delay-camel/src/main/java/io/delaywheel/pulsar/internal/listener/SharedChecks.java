package io.delaywheel.pulsar.internal.listener;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Lets callers wait together for the next freshness check. One that has begun is too early for a call that comes after. */
public final class SharedChecks {

    private static final int MOST_TURNS = 20;

    private final Semaphore wakeUp = new Semaphore(0);
    private volatile Check next = new Check();
    private volatile Check running = new Check();
    private boolean closed;
    private volatile int served;

    private static final class Check extends CompletableFuture<Boolean> {
        volatile boolean wanted;
    }

    /** Completes when a check that begins after this call has ended. */
    public CompletableFuture<Boolean> join() {
        Check check = next;
        if (!check.wanted) {
            check.wanted = true;
            wake();
        }
        return check;
    }

    /**
     * The callers of the last check are still waking up when the first of them asks again. Giving way while they come lets
     * one check serve them all. A lone caller does not wait.
     */
    @SuppressWarnings("ThreadPriorityCheck") // only speed depends on it
    public void gather() {
        int before = -1;
        for (int turn = 0; served > 1 && turn < MOST_TURNS && next.getNumberOfDependents() > before; turn++) {
            before = next.getNumberOfDependents();
            Thread.yield();
        }
    }

    public void wake() {
        wakeUp.release();
    }

    /** The checking thread waits here until a check is wanted, or for a time. */
    public void rest(Duration most) {
        try {
            var unused = wakeUp.tryAcquire(most.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            // It only cuts the rest short.
        }
    }

    /** Callers of a check that a blocked thread has left behind are served by this one. */
    public synchronized void begin() {
        wakeUp.drainPermits();
        if (!closed) {
            Check former = running;
            running = next;
            next = new Check();
            if (!former.isDone()) {
                var unused = running.whenComplete((passed, failure) -> end(former, failure));
            }
        }
    }

    private static void end(Check check, @Nullable Throwable failure) {
        if (failure == null) {
            check.complete(true);
        } else {
            check.completeExceptionally(failure);
        }
    }

    /** Fails all callers, now and from now on. */
    public synchronized void close(Throwable cause) {
        closed = true;
        running.completeExceptionally(cause);
        next.completeExceptionally(cause);
        wake();
    }

    public void passed() {
        served = running.getNumberOfDependents();
        running.complete(true);
    }

    /** Those who wait for the next check fail too, or they would wait out two time-outs. */
    public void failed(Throwable cause) {
        running.completeExceptionally(cause);
        begin();
        running.completeExceptionally(cause);
    }
}
