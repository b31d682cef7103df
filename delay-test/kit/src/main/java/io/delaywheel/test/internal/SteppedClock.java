package io.delaywheel.test.internal;

import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicLong;

/** A clock of whole milliseconds that stands still until it is set. Its views in other zones move with it. */
public final class SteppedClock extends Clock {

    private final AtomicLong epochMs;
    private final ZoneId zone;

    private SteppedClock(AtomicLong epochMs, ZoneId zone) {
        this.epochMs = epochMs;
        this.zone = zone;
    }

    static SteppedClock atCurrentTime() {
        return new SteppedClock(new AtomicLong(System.currentTimeMillis()), ZoneOffset.UTC);
    }

    /** An instant in the clock's unit, if a wheel can run at it. */
    public static long checked(Instant start) {
        if (start.isBefore(Instant.EPOCH) || start.atOffset(ZoneOffset.UTC).getYear() > 9_999) {
            throw new IllegalArgumentException(
                    "The clock cannot start at " + start + ". Give a time in the years 1970 to 9999.");
        }
        return start.toEpochMilli();
    }

    public void set(long epochMs) {
        this.epochMs.set(epochMs);
    }

    @Override
    public Instant instant() {
        return Instant.ofEpochMilli(epochMs.get());
    }

    @Override
    public ZoneId getZone() {
        return zone;
    }

    @Override
    public Clock withZone(ZoneId other) {
        return new SteppedClock(epochMs, other);
    }
}
