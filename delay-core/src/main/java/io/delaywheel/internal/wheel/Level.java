package io.delaywheel.internal.wheel;

import java.util.List;

/**
 * The levels of the wheel, finest first. A level holds what is due within the current and the next slot of the level
 * above it, so a slot moves down between one and two of its lengths before it is due.
 *
 * <p>At 10:15:20, SECONDS holds what is due before 10:17:00, MINUTES what is due before 12:00, HOURS what is due before
 * the day after tomorrow (UTC), and DAYS the rest. At 10:16:00 the first bound becomes 10:18:00, so placing the
 * messages of 10:17 again moves them from MINUTES to SECONDS. That is all a cascade is.
 */
public enum Level {
    SECONDS(1_000L),
    MINUTES(60_000L),
    HOURS(3_600_000L),
    DAYS(86_400_000L);

    /** Every level, finest first. */
    public static final List<Level> ALL = List.of(values());

    /** The levels that messages cascade from, finest first. */
    public static final List<Level> COARSE = ALL.subList(1, ALL.size());

    private final long slotMs;

    Level(long slotMs) {
        this.slotMs = slotMs;
    }

    /** The level for a due time. */
    public static Level place(long nowMs, long dueMs) {
        Level fitting = SECONDS;
        for (Level level : COARSE) {
            if (dueMs >= level.earliestMs(nowMs)) {
                fitting = level;
            }
        }
        return fitting;
    }

    /** The earliest due time that a coarse level should hold. Anything before it has to move down. */
    public long earliestMs(long nowMs) {
        return (Math.floorDiv(nowMs, slotMs) + 2) * slotMs;
    }
}
