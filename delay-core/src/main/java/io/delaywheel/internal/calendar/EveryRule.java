package io.delaywheel.internal.calendar;

import io.delaywheel.internal.Checks;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.OptionalLong;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** A first time and whole multiples of a period after it. */
final class EveryRule extends Rule {

    private static final long DAY_MS = Duration.ofDays(1).toMillis();

    private final String text;
    private final long aboutMs;
    private final LongFunction<Nominal> byNumber;

    /** @param aboutMs the mean length of a period */
    private EveryRule(String text, long aboutMs, LongFunction<Nominal> byNumber) {
        this.text = text;
        this.aboutMs = aboutMs;
        this.byNumber = byNumber;
    }

    static EveryRule fixed(Duration period, Instant first) {
        if (period.compareTo(Duration.ofSeconds(1)) < 0) {
            throw new IllegalArgumentException("The period " + period + " is under a second. Give one second or more.");
        }
        long periodMs = Checks.duration("period", period).plusNanos(999_999).toMillis();
        long firstMs = checkFirst(first).plusNanos(999_999).toEpochMilli();
        return new EveryRule(
                "every " + Duration.ofMillis(periodMs) + " from " + Instant.ofEpochMilli(firstMs), periodMs, number -> {
                    long ms = firstMs + (number - 1) * periodMs;
                    return new Nominal(ms, ms, number);
                });
    }

    /** @param offset which of two equal local times the first is, or null for the earlier */
    static EveryRule calendar(Period period, LocalDateTime given, @Nullable ZoneOffset offset, ZoneId zone) {
        if (period.isZero() || period.isNegative()) {
            throw new IllegalArgumentException(
                    "The period " + period + " does not move forward. Give a day or more, such as P1M.");
        }
        Duration about = ChronoUnit.MONTHS
                .getDuration()
                .multipliedBy(period.toTotalMonths())
                .plusDays(period.get(ChronoUnit.DAYS));
        checkFirst(given.toInstant(ZoneOffset.UTC));
        LocalDateTime first = given.plusNanos(999_999).truncatedTo(ChronoUnit.MILLIS);
        return new EveryRule(
                "every " + period + " from " + first + (offset == null ? "" : " " + offset),
                Checks.duration("period", about).toMillis(),
                number -> {
                    LocalDateTime wall = first.plus(period.multipliedBy(Math.toIntExact(number - 1)));
                    return Nominal.of(
                            ZonedDateTime.ofLocal(wall, zone, number == 1 ? offset : null)
                                    .toInstant(),
                            wall,
                            number);
                });
    }

    private static Instant checkFirst(Instant first) {
        if (first.isBefore(Instant.EPOCH.minusMillis(36_525 * DAY_MS))
                || first.isAfter(Instant.ofEpochMilli(LAST_MS))) {
            throw new IllegalArgumentException("The first time is " + first
                    + ". Give one in the years 1870 to 9999, and check the unit of its number.");
        }
        return first;
    }

    @Override
    public String text() {
        return text;
    }

    @Override
    OptionalLong firstMs() {
        return OptionalLong.of(byNumber.apply(1).ms());
    }

    @Override
    Nominal after(long afterMs, long count) {
        long number = Math.max(1, (afterMs - byNumber.apply(1).ms()) / aboutMs + 1);
        while (number > 1 && byNumber.apply(number - 1).ms() > afterMs) {
            number--;
        }
        Nominal next = byNumber.apply(number);
        while (next.ms() <= afterMs) {
            next = byNumber.apply(next.number() + 1);
        }
        return next;
    }

    @Override
    Nominal latest(Nominal from, long lastMs, long lastNumber) {
        return byNumber.apply(Math.min(lastNumber, after(lastMs, 0).number() - 1));
    }

    @Override
    Nominal again(Nominal stored) {
        Nominal again = byNumber.apply(stored.number());
        return again.wallMs() == stored.wallMs() ? again : stored;
    }
}
