package io.delaywheel.pulsar.internal.listener;

import io.delaywheel.pulsar.Update;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;

/** The keys for which a listener's handler threw, and when each is to be tried again. */
public final class KeyRetries<T> {

    private static final Duration IDLE_WAIT = Duration.ofMinutes(1);

    /** One retry, without its value. The key's text is the table's. */
    private static final int RETRY_BYTES = 300;

    private record PendingRetry<T>(Update<T> update, FailureStreak failures, long dueNanos) {}

    private final Duration firstPause;
    private final long maxKeys;
    private final long startNanos = System.nanoTime();
    private final Map<String, PendingRetry<T>> byKey = new HashMap<>();
    private final NavigableSet<PendingRetry<T>> pausing =
            new TreeSet<>(Comparator.<PendingRetry<T>>comparingLong(PendingRetry::dueNanos)
                    .thenComparing(retry -> retry.update().key()));

    public KeyRetries(Duration firstPause, long maxBytes) {
        this.firstPause = firstPause;
        this.maxKeys = maxBytes / RETRY_BYTES;
    }

    public boolean isFull() {
        return byKey.size() >= maxKeys;
    }

    /** Counts a failure of a key and starts its pause, whose length it returns. */
    public Duration add(Update<T> update, FailureStreak failures) {
        Duration pause = failures.extend();
        PendingRetry<T> retry = new PendingRetry<>(update, failures, elapsedNanos() + pause.toNanos());
        byKey.put(update.key(), retry);
        pausing.add(retry);
        return pause;
    }

    /** Drops a key's retry, and returns its failures in a row so far. */
    public FailureStreak forget(String key) {
        PendingRetry<T> retry = byKey.remove(key);
        if (retry == null) {
            return new FailureStreak(firstPause);
        }
        pausing.remove(retry);
        return retry.failures();
    }

    /** Hands on each update whose pause is over, once, and returns how long to wait for the next. */
    public Duration offerDue(Consumer<Update<T>> line) {
        long now = elapsedNanos();
        while (!pausing.isEmpty()) {
            PendingRetry<T> first = pausing.first();
            if (first.dueNanos() > now) {
                return Duration.ofNanos(first.dueNanos() - now);
            }
            pausing.remove(first);
            line.accept(first.update());
        }
        return IDLE_WAIT;
    }

    private long elapsedNanos() {
        return System.nanoTime() - startNanos;
    }

    public int size() {
        return byKey.size();
    }
}
