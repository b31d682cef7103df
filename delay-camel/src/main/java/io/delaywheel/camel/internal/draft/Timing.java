package io.delaywheel.camel.internal.draft;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.delaywheel.Due;
import io.delaywheel.Repeat;
import io.delaywheel.internal.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalAmount;
import java.time.temporal.TemporalQueries;
import org.jspecify.annotations.Nullable;

/** Puts together when a draft's message leaves, from fields that {@link DraftRules} has found to fit. */
final class Timing {

    private Timing() {}

    /** Reads a period, and refuses one that no series can have. */
    static TemporalAmount period(@Nullable Object given) {
        TemporalAmount period = Times.period(given);
        every(period, Instant.EPOCH.atZone(ZoneOffset.UTC), null);
        return period;
    }

    static Due due(MessageDraft draft) {
        Temporal at = draft.get(DraftField.AT);
        return at == null ? requireNonNull(draft.get(DraftField.DELAY)) : Due.at(Instant.from(at));
    }

    /** The rule of a series, or null for a single message. */
    static @Nullable Repeat repeat(MessageDraft draft) {
        Repeat rule = rule(draft);
        if (rule == null) {
            return null;
        }
        Instant until = draft.get(DraftField.UNTIL);
        Long times = draft.get(DraftField.TIMES);
        return new Repeat(
                rule.rule(),
                rule.zone(),
                until == null ? rule.until() : until,
                times == null ? rule.times() : times,
                requireNonNullElse(draft.get(DraftField.IF_MISSED), rule.ifMissed()));
    }

    private static @Nullable Repeat rule(MessageDraft draft) {
        String cron = draft.get(DraftField.CRON);
        TemporalAmount every = draft.get(DraftField.EVERY);
        ZoneId zone = draft.get(DraftField.ZONE);
        if (cron != null) {
            return Repeat.cron(cron, requireNonNull(zone));
        }
        return every == null
                ? draft.get(DraftField.REPEAT)
                : every(every, requireNonNull(draft.get(DraftField.AT)), zone);
    }

    private static Repeat every(TemporalAmount every, Temporal at, @Nullable ZoneId zone) {
        Instant first = Instant.from(at);
        if (every instanceof Duration duration) {
            if (zone != null && !duration.isZero() && duration.equals(Duration.ofDays(duration.toDays()))) {
                throw new IllegalArgumentException("every is the fixed duration " + duration
                        + ", which ignores a zone's clock" + " changes. Write P" + duration.toDays()
                        + "D to keep the local time, or leave zone out.");
            }
            return Repeat.every(duration, first);
        }
        Period period = (Period) every;
        ZoneId calendar = zone == null ? at.query(TemporalQueries.zone()) : zone;
        if (calendar == null && period.toTotalMonths() != 0) {
            throw new IllegalArgumentException("every is " + period + ", which follows a calendar, but at has no zone."
                    + " Give zone, or a ZonedDateTime as at.");
        }
        return calendar == null
                ? Repeat.every(Times.duration(period), first)
                : Repeat.every(period, first.atZone(calendar));
    }
}
