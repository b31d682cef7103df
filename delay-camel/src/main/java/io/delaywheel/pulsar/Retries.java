package io.delaywheel.pulsar;

import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;

/** The keys for which a listener's handler threw, and when each is to be tried again. */
final class Retries<T> {

    private static final Duration IDLE_WAIT = Duration.ofMinutes(1);
    private static final int MAX_DOUBLINGS = 6;

    private record Retry<T>(Update<T> update, int failures, long dueNanos) {}

    private final Duration firstPause;
    private final long startNanos = System.nanoTime();
    private final Map<String, Retry<T>> byKey = new HashMap<>();
    private final NavigableSet<Retry<T>> pausing = new TreeSet<>(Comparator.<Retry<T>>comparingLong(Retry::dueNanos)
            .thenComparing(retry -> retry.update().key()));

    Retries(Duration firstPause) {
        this.firstPause = firstPause;
    }

    long pauseNanos(int failures) {
        return firstPause.toNanos() << Math.min(failures - 1, MAX_DOUBLINGS);
    }

    /** Starts the pause of a key that has failed so many times in a row, and returns its length. */
    long add(Update<T> update, int failures) {
        long pauseNanos = pauseNanos(failures);
        Retry<T> retry = new Retry<>(update, failures, elapsedNanos() + pauseNanos);
        byKey.put(update.key(), retry);
        pausing.add(retry);
        return pauseNanos;
    }

    /** Drops a key's retry, and returns how many times in a row the key had failed. */
    int forget(String key) {
        Retry<T> retry = byKey.remove(key);
        if (retry == null) {
            return 0;
        }
        pausing.remove(retry);
        return retry.failures();
    }

    /** Hands on each update whose pause is over, once, and returns how long to wait for the next. */
    Duration offerDue(Consumer<Update<T>> line) {
        long now = elapsedNanos();
        while (!pausing.isEmpty()) {
            Retry<T> first = pausing.first();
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
}
