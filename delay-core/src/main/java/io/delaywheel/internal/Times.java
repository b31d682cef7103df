package io.delaywheel.internal;

import static java.util.stream.Collectors.toUnmodifiableMap;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;
import java.time.temporal.TemporalQueries;
import java.util.Calendar;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads durations and instants from annotations, URIs, headers and settings, by the same rules everywhere.
 *
 * <p>Internal: it is public for the other modules, and may change.
 */
public final class Times {

    private static final Pattern PART = Pattern.compile("[\\s\\h]*+(\\d++)[\\s\\h]*+(\\p{Alpha}++)");
    private static final Pattern ISO_DATE_PART = Pattern.compile("(?i)[+-]?P[^T]*[YMW].*");

    /** A capital M is minutes, as in Spring Boot. Ahead of a longer unit, as in 1M15d, it can only mean months. */
    private static final Pattern MONTHS_AHEAD = Pattern.compile("\\d\\h*+M\\h*+\\d++\\h*+[wdhWDH]");

    private static final Map<ChronoUnit, List<String>> UNITS = Map.of(
            ChronoUnit.NANOS, List.of("ns", "nanos", "nanosecond", "nanoseconds"),
            ChronoUnit.MICROS, List.of("us", "micros", "microsecond", "microseconds"),
            ChronoUnit.MILLIS, List.of("ms", "msec", "millis", "millisecond", "milliseconds"),
            ChronoUnit.SECONDS, List.of("s", "sec", "secs", "second", "seconds"),
            ChronoUnit.MINUTES, List.of("m", "min", "mins", "minute", "minutes"),
            ChronoUnit.HOURS, List.of("h", "hr", "hrs", "hour", "hours"),
            ChronoUnit.DAYS, List.of("d", "day", "days"),
            ChronoUnit.WEEKS, List.of("w", "wk", "wks", "week", "weeks"),
            ChronoUnit.MONTHS, List.of("mo", "mon", "mos", "mth", "mths", "month", "months"),
            ChronoUnit.YEARS, List.of("y", "yr", "yrs", "year", "years"));

    private static final Map<String, ChronoUnit> UNIT_BY_NAME = UNITS.entrySet().stream()
            .flatMap(unit -> unit.getValue().stream().map(name -> Map.entry(name, unit.getKey())))
            .collect(toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

    private static final Map<ChronoUnit, Period> CALENDAR_UNITS = Map.of(
            ChronoUnit.DAYS,
            Period.ofDays(1),
            ChronoUnit.WEEKS,
            Period.ofWeeks(1),
            ChronoUnit.MONTHS,
            Period.ofMonths(1),
            ChronoUnit.YEARS,
            Period.ofYears(1));

    private Times() {}

    /**
     * Reads a {@link Duration}, or text such as {@code 30min}, {@code 1h30m}, {@code 1 day}, {@code 2w} or {@code
     * PT30M}. Units may be in either case, and a day is 24 hours.
     *
     * @throws IllegalArgumentException for anything else, a bare number, months and years included
     */
    public static Duration duration(@Nullable Object value) {
        if (KotlinDurations.toJava(value) instanceof Duration duration) {
            return duration;
        }
        try {
            if (value instanceof CharSequence text) {
                return parseDuration(text.toString().strip());
            }
            if (value instanceof Period period) {
                return days(period, value);
            }
        } catch (DateTimeException | ArithmeticException | NumberFormatException e) {
            throw notADuration(value);
        }
        throw notADuration(value);
    }

    /**
     * Reads the period of a series: a {@link Period} for whole days, weeks, months or years, such as {@code P1M}, {@code 1d}
     * or {@code 3 months}, and otherwise a {@link Duration}.
     *
     * @throws IllegalArgumentException for anything else, and for {@code 1M}, which may mean a minute or a month
     */
    public static TemporalAmount period(@Nullable Object value) {
        if (value instanceof Period period) {
            return period;
        }
        if (!(value instanceof CharSequence given)) {
            return duration(value);
        }
        String text = given.toString().strip();
        if (text.matches("\\d+\\h*M")) {
            throw new IllegalArgumentException(
                    Text.quote(text) + " may mean minutes or months. Write min or mo in place of M.");
        }
        try {
            Period period = text.matches("(?i)P[^T]+") ? Period.parse(text) : calendarUnits(text);
            return period == null ? duration(text) : period;
        } catch (DateTimeException | ArithmeticException | IllegalArgumentException e) {
            throw new IllegalArgumentException(Text.quote(value)
                    + " is no period. Write a whole number and a unit, as in 15min, 1h30m, 1d, 2w, 1mo, 1y or P1M.");
        }
    }

    /** Null unless all parts are days or longer. */
    private static @Nullable Period calendarUnits(String text) {
        Period sum = Period.ZERO;
        Matcher part = PART.matcher(text);
        int end = 0;
        while (part.region(end, text.length()).lookingAt()) {
            Period one = CALENDAR_UNITS.get(
                    UNIT_BY_NAME.getOrDefault(part.group(2).toLowerCase(Locale.ROOT), ChronoUnit.NANOS));
            if (one == null) {
                return null;
            }
            sum = sum.plus(one.multipliedBy(Integer.parseInt(part.group(1))));
            end = part.end();
        }
        return end > 0 && end == text.length() ? sum : null;
    }

    /**
     * Reads a {@link ZoneId}, a {@link TimeZone}, or the id of a zone in either case.
     *
     * @throws IllegalArgumentException for anything else, abbreviations such as {@code PST} included
     */
    public static ZoneId zone(@Nullable Object value) {
        if (value instanceof ZoneId zone) {
            return zone;
        }
        if (value instanceof TimeZone zone) {
            return zone.toZoneId();
        }
        String text = value instanceof CharSequence given ? given.toString().strip() : "";
        try {
            return ZoneId.of(text);
        } catch (DateTimeException unknown) {
            return ZoneId.getAvailableZoneIds().stream()
                    .filter(text::equalsIgnoreCase)
                    .map(ZoneId::of)
                    .findAny()
                    .orElseThrow(
                            () -> new IllegalArgumentException(
                                    Text.quote(value)
                                            + " is no time zone. Write its id, such as Europe/Paris or UTC, or pass a java.time.ZoneId."));
        }
    }

    /** As {@link #instant}, and gives a {@link ZonedDateTime} where the value has a zone or an offset of its own. */
    public static Temporal time(@Nullable Object value) {
        Instant instant = instant(value);
        Object parsed = value instanceof CharSequence text
                ? ZonedDateTime.parse(text.toString().strip())
                : value;
        ZoneId zone = parsed instanceof TemporalAccessor temporal
                ? temporal.query(TemporalQueries.zone())
                : parsed instanceof Calendar calendar ? calendar.getTimeZone().toZoneId() : null;
        return zone == null ? instant : instant.atZone(zone);
    }

    /**
     * Reads an {@link Instant}, a date and time with a zone or offset, or the ISO-8601 text of one.
     *
     * @throws IllegalArgumentException for anything else, a {@link LocalDateTime} and a bare number included
     */
    public static Instant instant(@Nullable Object value) {
        try {
            if (value instanceof TemporalAccessor temporal) {
                return Instant.from(temporal);
            }
            if (value instanceof Date date) {
                return date.toInstant();
            }
            if (value instanceof Calendar calendar) {
                return calendar.toInstant();
            }
            if (value instanceof CharSequence text) {
                return ZonedDateTime.parse(text.toString().strip()).toInstant();
            }
        } catch (DateTimeException | UnsupportedOperationException e) {
            throw notAnInstant(value, e);
        }
        throw notAnInstant(value, null);
    }

    private static Duration parseDuration(String text) {
        if (text.startsWith("-")) {
            return parseUnsigned(text.substring(1), text).negated();
        }
        return parseUnsigned(text.startsWith("+") ? text.substring(1) : text, text);
    }

    private static Duration parseUnsigned(String text, String whole) {
        if (ISO_DATE_PART.matcher(text).matches()) {
            String[] dateAndTime = text.split("[Tt]", 2);
            Duration days = days(Period.parse(dateAndTime[0]), whole);
            return dateAndTime.length == 1 ? days : days.plus(Duration.parse("PT" + dateAndTime[1]));
        }
        Duration sum = Duration.ZERO;
        Matcher part = PART.matcher(text);
        int end = 0;
        while (part.region(end, text.length()).lookingAt()) {
            ChronoUnit unit = UNIT_BY_NAME.get(part.group(2).toLowerCase(Locale.ROOT));
            if (unit == null) {
                throw notADuration(whole);
            }
            if (unit == ChronoUnit.MONTHS || unit == ChronoUnit.YEARS) {
                throw noFixedLength(whole);
            }
            sum = sum.plus(unit.getDuration().multipliedBy(Long.parseLong(part.group(1))));
            end = part.end();
        }
        if (MONTHS_AHEAD.matcher(text).find()) {
            throw noFixedLength(whole);
        }
        return end > 0 && end == text.length() ? sum : Duration.parse(text);
    }

    private static Duration days(Period period, Object given) {
        if (period.getYears() != 0 || period.getMonths() != 0) {
            throw noFixedLength(given);
        }
        return Duration.ofDays(period.getDays());
    }

    private static IllegalArgumentException noFixedLength(Object value) {
        return new IllegalArgumentException(Text.quote(value) + " counts months or years, which have no fixed length."
                + " Write days, such as 30d. To send on a calendar date, give that time as 'at' in place of a delay,"
                + " such as ZonedDateTime.now(zone).plusMonths(1).");
    }

    /** It has no cause, since Boot's report of a failed start shows only the innermost error. */
    private static IllegalArgumentException notADuration(@Nullable Object value) {
        return new IllegalArgumentException(
                Text.quote(value) + " is not a duration with a unit. Write whole numbers, as in 500ms, 45s, 30min,"
                        + " 1h30m, 1 day, 2w or PT30M, or pass a java.time.Duration.");
    }

    private static IllegalArgumentException notAnInstant(@Nullable Object value, @Nullable Exception cause) {
        return new IllegalArgumentException(
                Text.quote(value) + " is not a time with a zone or offset. Write 2030-01-31T09:00:00Z or"
                        + " 2030-01-31T10:00+01:00, or pass an Instant, OffsetDateTime or ZonedDateTime.",
                cause);
    }
}
