package io.delaywheel.pulsar;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.delaywheel.internal.Text;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * A thread that feeds a {@link CompactedHandler} from a {@link CompactedReader}, with one freshness check before each
 * batch. It starts while the broker is down, and outlives any failure until it is closed.
 */
public final class CompactedListener implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(CompactedListener.class);
    private static final int MAX_WARNINGS_PER_MINUTE = 10;

    private final Source<?> source;
    private final Loop<?> loop;
    private final Thread thread;
    private final Consumer<AutoCloseable> onClose;
    private final CountDownLatch stop = new CountDownLatch(1);
    private final CountDownLatch caughtUpOrStopped = new CountDownLatch(1);
    private volatile boolean caughtUp;

    <T> CompactedListener(
            Source<T> source,
            Collection<String> knownKeys,
            CompactedHandler<T> handler,
            Consumer<AutoCloseable> onClose) {
        this.source = source;
        this.onClose = onClose;
        this.loop = new Loop<>(new CompactedReader<>(source, knownKeys, reader -> {}), handler);
        this.thread = new Thread(
                loop, "compacted-" + source.topic().substring(source.topic().lastIndexOf('/') + 1));
    }

    void start() {
        thread.start();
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
        if (thread.equals(Thread.currentThread())) {
            return;
        }
        try {
            thread.join(source.options().timeout().toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (thread.isAlive()) {
            log.warn("The handler of {} is still running after the stop. Interrupting it.", topic());
            thread.interrupt();
        }
    }

    private boolean isStopped() {
        return stop.getCount() == 0;
    }

    private String topic() {
        return Text.quote(source.topic());
    }

    private final class Loop<T> implements Runnable {

        private final CompactedReader<T> reader;
        private final CompactedHandler<T> handler;
        private final Retries<T> retries = new Retries<>(source.options().firstBackoff());
        private long minuteStartNanos = System.nanoTime();
        private int failuresThisMinute;
        private int readFailures;

        Loop(CompactedReader<T> reader, CompactedHandler<T> handler) {
            this.reader = reader;
            this.handler = handler;
        }

        @Override
        public void run() {
            while (!isStopped()) {
                // Only close() ends the listener. A flag that a handler left set would fail every wait.
                Thread.interrupted();
                try {
                    handleBatch();
                } catch (RuntimeException e) {
                    pauseAfter(e);
                }
            }
        }

        private void handleBatch() {
            Duration untilNextRetry = retries.offerDue(reader::offerAgain);
            List<Update<T>> batch =
                    reader.receiveBatch(source.options().batchSize(), caughtUp ? untilNextRetry : Duration.ZERO);
            if (readFailures > 0) {
                readFailures = 0;
                log.info("Reading {} again.", topic());
            }
            for (int i = 0; i < batch.size() && !isStopped(); i++) {
                handle(batch.get(i));
            }
            if (!caughtUp && reader.isCaughtUp() && !isStopped()) {
                caughtUp = true;
                signal("onCaughtUp", handler::onCaughtUp);
                caughtUpOrStopped.countDown();
            }
        }

        private void handle(Update<T> update) {
            int failures = retries.forget(update.key());
            if (update.failure().isPresent()) {
                signal("onUndecodable", () -> handler.onUndecodable(update));
                return;
            }
            try {
                handler.onUpdate(update);
            } catch (Throwable e) {
                long pauseNanos = retries.add(update, ++failures);
                source.counts().increment(CompactedCount.HANDLER_FAILURES);
                log.atLevel(nextFailureLevel())
                        .setCause(e)
                        .log(
                                "The handler of {} failed for key {} (attempt {}). It gets the key again in {} ms.",
                                topic(),
                                Text.quote(update.key()),
                                failures,
                                NANOSECONDS.toMillis(pauseNanos));
            }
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
            if (isStopped()) {
                return;
            }
            long pauseNanos = retries.pauseNanos(++readFailures);
            log.warn(
                    "{} The listener tries again in {} ms.",
                    failure instanceof CompactedReadException ? failure.getMessage() : Text.reason(failure),
                    NANOSECONDS.toMillis(pauseNanos));
            signal("onReadFailure", () -> handler.onReadFailure(failure));
            try {
                stop.await(pauseNanos, NANOSECONDS);
            } catch (InterruptedException e) {
                log.debug("The pause of the listener of {} was cut short.", topic());
            }
        }

        private void signal(String name, Runnable call) {
            try {
                call.run();
            } catch (Throwable e) {
                source.counts().increment(CompactedCount.HANDLER_FAILURES);
                log.atLevel(nextFailureLevel()).setCause(e).log("{} of the handler of {} failed.", name, topic());
            }
        }
    }
}
