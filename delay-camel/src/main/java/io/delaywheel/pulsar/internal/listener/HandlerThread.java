package io.delaywheel.pulsar.internal.listener;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.delaywheel.internal.Text;
import io.delaywheel.internal.Threads;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread of a listener or table, with a limit on each call of its handler or schema. A call that passes the limit is
 * interrupted. If it still does not return, it is left behind with its thread, and a new thread runs the listener's loop.
 */
public final class HandlerThread {

    private static final Logger log = LoggerFactory.getLogger("io.delaywheel.pulsar.CompactedListener");
    private static final int MOST_LEFT_BEHIND = 16;
    private static final Duration CALL_LIMIT = Duration.ofMinutes(5);

    /** How many checks are made within the limit. The interrupt gets the time until the next. */
    private static final int CHECKS = 10;

    /** A call of the handler. */
    public interface UserCode {
        void run() throws Exception;
    }

    /** The failure of a call that was left behind, and may still succeed. */
    public static final class LeftBehindException extends TimeoutException {
        private static final long serialVersionUID = 1L;

        LeftBehindException(String message) {
            super(message);
        }
    }

    private static final class RunningCall {
        final String callee;
        final Set<String> keys;
        final Consumer<Throwable> onFailure;
        final long startNanos = System.nanoTime();
        boolean interrupted;

        RunningCall(String callee, Set<String> keys, Consumer<Throwable> onFailure) {
            this.callee = callee;
            this.keys = keys;
            this.onFailure = onFailure;
        }
    }

    private final String topic;
    private final Runnable loop;
    private final Map<Thread, RunningCall> leftBehind = new HashMap<>();
    private volatile Thread thread;
    private long limitNanos;
    private @Nullable RunningCall call;
    private CompletableFuture<Boolean> nextCheck = new CompletableFuture<>();
    private boolean stopped;

    public HandlerThread(String topic, Runnable loop) {
        this.topic = topic;
        this.loop = loop;
        this.thread = new Thread(loop, "compacted-" + topic.substring(topic.lastIndexOf('/') + 1));
    }

    /** Starts the loop. A call gets five minutes, or the time-out if that is longer. */
    public void start(Duration timeout) {
        watch(Collections.max(List.of(CALL_LIMIT, timeout)));
        thread.start();
    }

    public synchronized void watch(Duration limit) {
        limitNanos = NANOSECONDS.convert(limit);
        checkLater();
    }

    /** Ends the checks, and returns the thread that runs the loop. */
    public synchronized Thread stopWatching() {
        stopped = true;
        nextCheck.complete(false);
        return thread;
    }

    /** Whether the calling thread is the one that runs the loop. Any other must leave the loop's state alone. */
    public boolean isCurrent() {
        return thread.equals(Thread.currentThread());
    }

    /** Whether a call for a key was left behind and still runs, so that a later value would be overtaken by it. */
    public synchronized boolean isBusyWith(String key) {
        return !leftBehind.isEmpty() && leftBehind.values().stream().anyMatch(one -> one.keys.contains(key));
    }

    /** Makes a call, clears the interrupt flag after it, and tells whether it succeeded. One that is left behind has failed. */
    public boolean call(Set<String> keys, UserCode code, Consumer<Throwable> onFailure) {
        begin("handler", keys, onFailure);
        Throwable failure = null;
        try {
            code.run();
        } catch (Throwable e) {
            failure = e;
        }
        boolean current = end();
        if (current && failure != null) {
            onFailure.accept(failure);
        }
        return current && failure == null;
    }

    /** Starts the clock of a call. If it is left behind, the next thread first runs {@code onLeftBehind}. */
    synchronized void begin(String callee, Set<String> keys, Consumer<Throwable> onLeftBehind) {
        call = new RunningCall(callee, keys, onLeftBehind);
    }

    /** Whether the call in progress has been interrupted for passing the limit. */
    synchronized boolean isOverdue() {
        return call != null && call.interrupted;
    }

    /** Ends the calling thread's call and clears its interrupt flag. False if it was left behind. */
    synchronized boolean end() {
        Thread.interrupted();
        if (leftBehind.remove(Thread.currentThread()) != null) {
            return false;
        }
        call = null;
        return true;
    }

    /** The JDK's own timer runs the check, so a listener needs no second thread. */
    private void checkLater() {
        nextCheck.complete(false);
        nextCheck = new CompletableFuture<>();
        var unused = nextCheck
                .completeOnTimeout(true, limitNanos / CHECKS, NANOSECONDS)
                .thenAccept(due -> {
                    if (due) {
                        check();
                    }
                });
    }

    private synchronized void check() {
        if (stopped) {
            return;
        }
        checkLater();
        RunningCall slow = call;
        if (slow == null || System.nanoTime() - slow.startNanos < limitNanos) {
            return;
        }
        if (!slow.interrupted) {
            slow.interrupted = true;
            log.error(
                    "The {} of {} has been in one call for {} s, at {}. Interrupting it.",
                    slow.callee,
                    Text.quote(topic),
                    NANOSECONDS.toSeconds(limitNanos),
                    Threads.where(thread));
            thread.interrupt();
        } else if (leftBehind.size() < MOST_LEFT_BEHIND) {
            leaveBehind(slow);
        }
    }

    private void leaveBehind(RunningCall slow) {
        Thread former = thread;
        Throwable cause = new LeftBehindException("The call does not return, at " + Threads.where(former)
                + ". Other keys go on beside it, and its own waits for it.");
        leftBehind.put(former, slow);
        call = null;
        Thread next = new Thread(
                () -> {
                    slow.onFailure.accept(cause);
                    loop.run();
                },
                former.getName());
        next.setDaemon(former.isDaemon());
        next.setContextClassLoader(former.getContextClassLoader());
        thread = next;
        next.start();
    }
}
