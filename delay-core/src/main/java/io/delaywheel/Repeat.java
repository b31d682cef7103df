package io.delaywheel;

import static java.util.Objects.requireNonNull;

import io.delaywheel.internal.calendar.Rule;
import io.delaywheel.internal.calendar.Timetable;
import java.time.Duration;
import java.time.Instant;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * When a series sends its message. Make one with {@link #cron} or {@code every}.
 *
 * <p>A time that a change of the clocks leaves out moves forward by the gap, and one that comes twice counts the first
 * time. A cron rule that covers every hour follows real time instead. Instants rise strictly.
 *
 * @param rule a cron expression, or a text such as {@code every P1M from 2027-01-31T09:00}
 * @param zone the zone of the rule; null for a fixed duration
 * @param until the last instant at which a nominal time may lie; null for none
 * @param times the number of nominal times, missed and skipped ones included; null for no limit
 */
public record Repeat(
        String rule,
        @Nullable ZoneId zone,
        @Nullable Instant until,
        @Nullable Long times,
        IfMissed ifMissed) {

    /** The property of an occurrence that holds its time by the rule, in epoch milliseconds, before any spread or move. */
    public static final String NOMINAL_PROPERTY = "DELAY_NOMINAL";

    /** The property of an occurrence that holds its number, from 1. One that was sent by hand has 0. */
    public static final String NUMBER_PROPERTY = "DELAY_OCCURRENCE";

    private static final int MOST_LISTED = 100_000;

    /** @throws IllegalArgumentException if the rule cannot be read or never fires, or {@code times} is not positive */
    public Repeat {
        requireNonNull(ifMissed, "ifMissed");
        rule = Rule.of(rule, zone).text();
        if (times != null && times < 1) {
            throw new IllegalArgumentException(
                    "times is " + times + ", so the rule never fires. Give 1 or more, or leave it out for no limit.");
        }
        until = until == null ? null : Instant.ofEpochMilli(Rule.clamp(until));
    }

    /**
     * Spring's six fields, from second to day of the week, or a macro such as {@code @daily}. A day must match both the
     * day of the month and the day of the week.
     */
    public static Repeat cron(String expression, ZoneId zone) {
        return of(Rule.cronText(expression), zone);
    }

    /** A fixed duration of a second or more, from a first instant. Both are rounded up to whole milliseconds. */
    public static Repeat every(Duration period, Instant first) {
        return of("every " + period + " from " + first, null);
    }

    /** A calendar period, at the local time of {@code first}. Each date is counted from that, so the 31st comes back. */
    public static Repeat every(Period period, ZonedDateTime first) {
        boolean secondOfTwo = !first.equals(first.withEarlierOffsetAtOverlap());
        return of(
                "every " + period + " from " + first.toLocalDateTime() + (secondOfTwo ? " " + first.getOffset() : ""),
                first.getZone());
    }

    private static Repeat of(String rule, @Nullable ZoneId zone) {
        return new Repeat(rule, zone, null, null, IfMissed.LATEST);
    }

    /** This rule, with no time after an instant. */
    public Repeat until(Instant last) {
        return new Repeat(rule, zone, requireNonNull(last, "until"), times, ifMissed);
    }

    /** This rule, with so many times. {@code every} counts them from its first time, and cron from the first send. */
    public Repeat times(long count) {
        return new Repeat(rule, zone, until, count, ifMissed);
    }

    /** This rule, with another answer to missed times than {@link IfMissed#LATEST}. */
    public Repeat ifMissed(IfMissed choice) {
        return new Repeat(rule, zone, until, times, choice);
    }

    /**
     * The times that follow an instant, and fewer than {@code count} where the rule ends. It reads no clock. For a cron
     * rule, {@link #times()} counts from {@code after}.
     */
    public List<Instant> next(Instant after, int count) {
        if (count < 0 || count > MOST_LISTED) {
            throw new IllegalArgumentException("The count is " + count + ". Ask for 0 to " + MOST_LISTED + " times.");
        }
        Timetable timetable = new Timetable(this, 0);
        return timetable.dueTimes(timetable.after(Rule.clamp(after), 0), count);
    }
}
