package io.delaywheel.internal.calendar;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * How far a series has come.
 *
 * @param passedMs the instant up to which its times are used up
 * @param count how many times those were
 * @param next the time that comes next; null once the rule has ended
 * @param movedMs the due time that a reschedule gave the next occurrence
 */
public record Progress(
        long passedMs,
        long count,
        @Nullable Nominal next,
        @Nullable Long movedMs) {

    /** The next time of a rule that has not ended. */
    public Nominal nominal() {
        return requireNonNull(next, "The rule has ended");
    }

    public boolean hasEnded() {
        return next == null;
    }

    public Progress movedTo(@Nullable Long dueMs) {
        return new Progress(passedMs, count, next, dueMs);
    }
}
