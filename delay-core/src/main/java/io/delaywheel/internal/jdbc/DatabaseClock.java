package io.delaywheel.internal.jdbc;

import io.delaywheel.internal.WheelClock;
import java.time.Clock;
import org.jspecify.annotations.Nullable;

/**
 * The database's clock, followed between readings by this JVM's monotonic one. The estimate never runs ahead of the
 * last reading, and the JVM's wall clock and zone play no part.
 */
public final class DatabaseClock implements WheelClock {

    private static final long FRESH_FOR_US = 1_000_000;

    private final @Nullable Clock replacement;
    private long offsetUs;
    private long readAtUs;
    private boolean read;
    private long latestMs = Long.MIN_VALUE;
    private long elapsedMs;

    /** @param replacement a clock that tests use in place of the database's */
    public DatabaseClock(@Nullable Clock replacement) {
        this.replacement = replacement;
    }

    @Override
    public synchronized long nowMs() {
        if (replacement != null) {
            return replacement.millis();
        }
        long estimate = Math.floorDiv(monotonicUs() + offsetUs, 1000);
        if (estimate > latestMs || estimate < latestMs - FRESH_FOR_US / 1000) {
            latestMs = estimate;
        }
        return latestMs;
    }

    /** As {@link #nowMs()}, after asking the database if the last reading is over a second old. */
    public long freshNowMs(Session session) {
        if (isStale()) {
            read(session);
        }
        return nowMs();
    }

    /** Asks the database for the time, in epoch milliseconds. */
    public long read(Session session) {
        if (replacement != null) {
            return replacement.millis();
        }
        long askedUs = monotonicUs();
        long databaseUs =
                session.first(session.dialect().clockQuery(), Row::nextLong).orElseThrow();
        correct(askedUs, databaseUs, monotonicUs());
        return Math.floorDiv(databaseUs, 1000);
    }

    @Override
    public long elapsedMs() {
        return replacement == null ? monotonicUs() / 1000 : forwardSteps(replacement);
    }

    private synchronized long forwardSteps(Clock clock) {
        long now = clock.millis();
        elapsedMs += latestMs == Long.MIN_VALUE ? 0 : Math.max(0, now - latestMs);
        latestMs = now;
        return elapsedMs;
    }

    private synchronized boolean isStale() {
        return replacement == null && (!read || monotonicUs() - readAtUs > FRESH_FOR_US);
    }

    /** The true offset lies between the two that the reading allows. One that still fits is kept, so time stays smooth. */
    private synchronized void correct(long askedUs, long databaseUs, long answeredUs) {
        long least = databaseUs - answeredUs;
        long most = databaseUs - askedUs;
        if (!read || offsetUs < least || offsetUs > most) {
            offsetUs = least;
        }
        readAtUs = answeredUs;
        read = true;
    }

    private static long monotonicUs() {
        return System.nanoTime() / 1000;
    }
}
