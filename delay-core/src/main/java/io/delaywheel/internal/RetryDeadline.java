package io.delaywheel.internal;

import io.delaywheel.EngineSettings;
import org.jspecify.annotations.Nullable;
import org.springframework.util.backoff.BackOffExecution;
import org.springframework.util.backoff.ExponentialBackOff;

/** When something that failed may be tried again. Times are those of {@link WheelClock#elapsedMs()}. */
public final class RetryDeadline {

    private @Nullable BackOffExecution waits;
    private long untilMs = Long.MIN_VALUE;

    /** Starts a wait, which doubles with each failure in a row. */
    public void fail(long elapsedMs, EngineSettings settings) {
        if (waits == null) {
            ExponentialBackOff backOff =
                    new ExponentialBackOff(settings.firstBackoff().toMillis(), 2);
            backOff.setMaxInterval(settings.maxBackoff().toMillis());
            waits = backOff.start();
        }
        untilMs = elapsedMs + waits.nextBackOff();
    }

    /** Ends the row of failures. */
    public void reset() {
        waits = null;
        untilMs = Long.MIN_VALUE;
    }

    public boolean isWaiting(long elapsedMs) {
        return elapsedMs < untilMs;
    }

    /** When the wait ends. */
    public long untilMs() {
        return untilMs;
    }

    public boolean hasFailed() {
        return waits != null;
    }
}
