package io.delaywheel;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * What the wheel knows of a series beyond its message.
 *
 * @param next the due times of its next five occurrences, or of those that are left. The first may be overdue.
 * @param behind whether an occurrence is overdue that could not be stored yet, since too many are waiting or no instance
 *     keeps series
 */
public record StoredSeries(Repeat repeat, Duration spread, boolean paused, List<Instant> next, boolean behind) {

    public StoredSeries {
        next = List.copyOf(next);
    }
}
