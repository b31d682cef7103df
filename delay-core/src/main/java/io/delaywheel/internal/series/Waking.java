package io.delaywheel.internal.series;

import io.delaywheel.internal.wheel.Hashes;
import java.time.Duration;
import java.util.UUID;

/** When a series is looked at. Series with one rule wake at different times, so that their work comes evenly. */
public final class Waking {

    private static final long LONGEST_LEAD_MS = Duration.ofMinutes(10).toMillis();

    /** Well over the time between two looks for series. */
    private static final long SHORTEST_LEAD_MS = 5_000;

    private static final long SHORTEST_RETRY_MS = 100;
    private static final long LONGEST_RETRY_MS = Duration.ofMinutes(5).toMillis();

    /** More than a zone's clocks have ever moved for a season. */
    private static final long ZONE_CHECK_LEAD_MS = Duration.ofHours(3).toMillis();

    private Waking() {}

    /**
     * When an occurrence is stored: five to ten minutes ahead, or a half to a whole period if that is less.
     *
     * @param gapMs the time to the occurrence after it
     */
    static long storeAtMs(UUID series, long dueMs, long gapMs) {
        long reachMs = Math.min(LONGEST_LEAD_MS, gapMs);
        return dueMs
                - Math.max(SHORTEST_LEAD_MS, reachMs / 2 + Hashes.share(Hashes.of(series.toString()), reachMs / 2));
    }

    /** Adds a look some hours ahead, by which a time that a new time zone database has brought forward is not late. */
    static long withZoneCheckMs(long storeAtMs, long nowMs) {
        return storeAtMs - nowMs > ZONE_CHECK_LEAD_MS + LONGEST_LEAD_MS ? storeAtMs - ZONE_CHECK_LEAD_MS : storeAtMs;
    }

    /** When a series that cannot go on is looked at again: the longer it has waited, the later. */
    public static long againAtMs(long waitingSinceMs, long nowMs) {
        return Math.max(waitingSinceMs, nowMs)
                + Math.min(LONGEST_RETRY_MS, Math.max(SHORTEST_RETRY_MS, (nowMs - waitingSinceMs) / 4));
    }
}
