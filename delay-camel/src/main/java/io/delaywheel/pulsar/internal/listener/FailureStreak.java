package io.delaywheel.pulsar.internal.listener;

import java.time.Duration;
import org.springframework.util.backoff.BackOffExecution;
import org.springframework.util.backoff.ExponentialBackOff;

/** Counts the failures of one thing in a row. The pause after each is twice the last, up to 64 times the first. */
public final class FailureStreak {

    private static final int LONGEST_IN_FIRST_PAUSES = 64;

    private final BackOffExecution pausesMillis;
    private int length;

    public FailureStreak(Duration firstPause) {
        long firstMs = Math.max(1, firstPause.toMillis());
        ExponentialBackOff backOff = new ExponentialBackOff(firstMs, 2);
        backOff.setMaxInterval(firstMs * LONGEST_IN_FIRST_PAUSES);
        pausesMillis = backOff.start();
    }

    /** Counts a failure, and returns the pause after it. */
    public Duration extend() {
        length++;
        return Duration.ofMillis(pausesMillis.nextBackOff());
    }

    public int length() {
        return length;
    }
}
