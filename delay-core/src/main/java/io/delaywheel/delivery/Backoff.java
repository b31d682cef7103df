package io.delaywheel.delivery;

import io.delaywheel.EngineSettings;

/** A wait that doubles with each failure in a row. Times are those of {@code DatabaseClock.elapsedMs()}. */
final class Backoff {

    private int failures;
    private long untilMs = Long.MIN_VALUE;

    void fail(long elapsedMs, EngineSettings settings) {
        long waitMs = settings.firstBackoff().toMillis() << Math.min(failures++, 30);
        untilMs = elapsedMs + Math.min(waitMs, settings.maxBackoff().toMillis());
    }

    void reset() {
        failures = 0;
        untilMs = Long.MIN_VALUE;
    }

    boolean isWaiting(long elapsedMs) {
        return elapsedMs < untilMs;
    }

    boolean hasFailed() {
        return failures > 0;
    }
}
