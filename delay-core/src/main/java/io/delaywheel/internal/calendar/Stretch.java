package io.delaywheel.internal.calendar;

import static java.util.Objects.requireNonNullElse;

import io.delaywheel.Repeat;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * The times of one rule that belong to a series: those after {@code afterMs}, up to {@code lastMs} and {@code lastNumber}.
 */
public record Stretch(String rule, @Nullable ZoneId zone, long afterMs, long lastMs, long lastNumber) {

    static Stretch of(Repeat repeat, long afterMs) {
        return new Stretch(
                repeat.rule(),
                repeat.zone(),
                afterMs,
                repeat.until() == null ? Rule.LAST_MS : repeat.until().toEpochMilli(),
                requireNonNullElse(repeat.times(), Long.MAX_VALUE));
    }

    Rule times() {
        return Rule.of(rule, zone);
    }

    boolean holds(Nominal time) {
        return time.ms() <= lastMs && time.number() <= lastNumber;
    }

    @Nullable
    Nominal after(long passedMs, long count) {
        Nominal next = times().after(Math.max(passedMs, afterMs), count);
        return next != null && holds(next) ? next : null;
    }

    Stretch endingAt(long endMs) {
        return new Stretch(rule, zone, afterMs, Math.min(lastMs, endMs), lastNumber);
    }
}
