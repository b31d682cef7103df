package io.delaywheel.pulsar;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.internal.compacted.ReaderSetup;
import io.delaywheel.pulsar.internal.listener.FailureStreak;
import io.delaywheel.pulsar.internal.listener.HandlerThread;
import io.delaywheel.pulsar.internal.listener.KeyRetries;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * A thread that feeds a {@link CompactedHandler} from a {@link CompactedReader}, with one freshness check before each
 * batch. It starts while the broker is down, and outlives any failure until it is closed.
 *
 * <p>A call of the handler gets five minutes, or {@link CompactedOptions#timeout()} if that is longer. Then it is
 * interrupted and counts as failed. If it still does not return, other keys go on beside it and its own key waits. The
 * schema gets as long for one value, which then counts as undecodable.
 */
public final class CompactedListener implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(CompactedListener.class);
    private static final int MAX_WARNINGS_PER_MINUTE = 10;
    private static final Duration CALL_LIMIT = Duration.ofMinutes(5);

    private final ReaderSetup<?> setup;
    private final Loop<?> loop;
    private final HandlerThread calls;
    private final Consumer<AutoCloseable> onClose;
    private final CountDownLatch stop = new CountDownLatch(1);
    private final CountDownLatch caughtUpOrStopped = new CountDownLatch(1);
    private volatile boolean caughtUp;

    <T> CompactedListener(
            ReaderSetup<T> setup,
            Collection<String> knownKeys,
            CompactedHandler<T> handler,
            Consumer<AutoCloseable> onClose) {
        this.setup = setup;
        this.onClose = onClose;
        this.calls = new HandlerThread(setup.topic(), this::runLoop);
        this.loop = new Loop<>(new CompactedReader<>(setup, knownKeys, reader -> {}, calls), handler);
    }

    private void runLoop() {
        loop.run();
    }

    void start() {
        calls.start(Collections.max(List.of(CALL_LIMIT, setup.options().timeout())));
    }

    /** Replaces the limit of a call, for tests. */
    void limitCallsTo(Duration limit) {
        calls.watch(limit);
    }

    /** Whether every key that was live at the start has been given to the handler at least once. */
    public boolean isCaughtUp() {
        return caughtUp;
    }

    /** Waits for {@link #isCaughtUp()}. False if the time runs out or the listener is closed first. */
    public boolean awaitCaughtUp(Duration timeout) throws InterruptedException {
        return caughtUpOrStopped.await(NANOSECONDS.convert(timeout), NANOSECONDS) && caughtUp;
    }

    /**
     * Stops the listener and removes its subscriptions. A handler call in progress gets {@link
     * CompactedOptions#timeout()} to finish and is then interrupted; no other follows. The handler may call this.
     */
    @Override
    public void close() {
        stop.countDown();
        caughtUpOrStopped.countDown();
        loop.reader.close();
        onClose.accept(this);
        Thread thread = calls.stopWatching();
        if (thread.equals(Thread.currentThread())) {
            return;
        }
        try {
            thread.join(setup.options().timeout().toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (thread.isAlive()) {
            log.warn("The handler or schema of {} is still running after the stop. Interrupting it.", topic());
            thread.interrupt();
        }
    }

    private boolean isStopped() {
        return stop.getCount() == 0;
    }

    private String topic() {
        return Text.quote(setup.topic());
    }

    private final class Loop<T> implements Runnable {

        private final CompactedReader<T> reader;
        private final CompactedHandler<T> handler;
        private final KeyRetries<T> retries =
                new KeyRetries<>(setup.options().firstBackoff(), setup.memory().bookkeepingBytes());
        private final Queue<Update<T>> batch = new ArrayDeque<>();
        private long minuteStartNanos = System.nanoTime();
        private int failuresThisMinute;
        private boolean mustPause;
        private FailureStreak readFailures = new FailureStreak(setup.options().firstBackoff());

        Loop(CompactedReader<T> reader, CompactedHandler<T> handler) {
            this.reader = reader;
            this.handler = handler;
        }

        @Override
        public void run() {
            while (goesOn()) {
                // Only close() ends the listener. A flag that a handler left set would fail every wait.
                Thread.interrupted();
                try {
                    handleBatch();
                } catch (RuntimeException e) {
                    pauseAfter(e);
                } catch (Throwable e) {
                    // A schema or a key reader of the user's can throw anything.
                    pauseAfter(new IllegalStateException("Reading " + topic() + " failed", e));
                }
            }
        }

        private boolean goesOn() {
            return !isStopped() && calls.isCurrent();
        }

        /** A thread that takes over from a blocked one first finishes its batch. */
        private void handleBatch() {
            if (caughtUp) {
                caughtUpOrStopped.countDown();
            }
            if (batch.isEmpty()) {
                if (mustPause) {
                    mustPause = false;
                    pause(setup.options().firstBackoff());
                }
                Duration untilNextRetry = retries.offerDue(reader::offerAgain);
                batch.addAll(
                        reader.receiveBatch(setup.options().batchSize(), caughtUp ? untilNextRetry : Duration.ZERO));
            }
            if (readFailures.length() > 0) {
                readFailures = new FailureStreak(setup.options().firstBackoff());
                log.info("Reading {} again.", topic());
            }
            while (goesOn() && !batch.isEmpty()) {
                handle(batch.remove());
            }
            if (goesOn() && !caughtUp && reader.isCaughtUp()) {
                caughtUp = true;
                signal("onCaughtUp", null, handler::onCaughtUp);
            }
        }

        private void handle(Update<T> update) {
            FailureStreak failures = retries.forget(update.key());
            if (calls.isBusyWith(update.key())) {
                putOff(update, failures);
            } else if (update.failure().isPresent()) {
                signal("onUndecodable", update.key(), () -> handler.onUndecodable(update));
            } else {
                calls.call(update.key(), () -> handler.onUpdate(update), e -> retryLater(update, failures, e));
            }
        }

        /** With no room for one more key's own pause, the key goes to the back of the line and the listener pauses. */
        private Duration putOff(Update<T> update, FailureStreak failures) {
            Update<T> key = reader.setAside(update);
            if (!retries.isFull()) {
                return retries.add(key, failures);
            }
            reader.offerAgain(key);
            mustPause = true;
            return setup.options().firstBackoff();
        }

        private void retryLater(Update<T> update, FailureStreak failures, Throwable failure) {
            Duration pause = putOff(update, failures);
            setup.counts().increment(CompactedCount.HANDLER_FAILURES);
            log.atLevel(nextFailureLevel())
                    .setCause(failure)
                    .log(
                            "The handler of {} failed for key {} (attempt {}). It gets the key again in {} ms.",
                            topic(),
                            Text.quote(update.key()),
                            failures.length(),
                            pause.toMillis());
        }

        /** A handler whose database is down fails for every key, and must not fill the log. */
        private Level nextFailureLevel() {
            long now = System.nanoTime();
            if (now - minuteStartNanos > MINUTES.toNanos(1)) {
                minuteStartNanos = now;
                failuresThisMinute = 0;
            }
            return ++failuresThisMinute <= MAX_WARNINGS_PER_MINUTE ? Level.WARN : Level.DEBUG;
        }

        private void pauseAfter(RuntimeException failure) {
            if (!goesOn()) {
                return;
            }
            Duration pause = readFailures.extend();
            log.warn(
                    "{} The listener tries again in {} ms.",
                    failure instanceof CompactedReadException ? failure.getMessage() : Text.reason(failure),
                    pause.toMillis());
            signal("onReadFailure", null, () -> handler.onReadFailure(failure));
            pause(pause);
        }

        private void pause(Duration pause) {
            try {
                stop.await(pause.toNanos(), NANOSECONDS);
            } catch (InterruptedException e) {
                log.debug("The pause of the listener of {} was cut short.", topic());
            }
        }

        private void signal(String name, @Nullable String key, HandlerThread.UserCode call) {
            calls.call(key, call, e -> {
                setup.counts().increment(CompactedCount.HANDLER_FAILURES);
                log.atLevel(nextFailureLevel()).setCause(e).log("{} of the handler of {} failed.", name, topic());
            });
        }
    }
}
