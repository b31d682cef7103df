package io.delaywheel.internal;

import static java.util.Objects.requireNonNull;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.util.Calendar;
import java.util.Date;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads durations and instants from annotations, URIs and headers, by the same rules everywhere.
 *
 * <p>Internal: it is public for the other modules, and may change.
 */
public final class Times {

    private static final Pattern PART = Pattern.compile("\\s*(\\d{1,18})\\s*(ms|s|m|h|d)");
    private static final Map<String, ChronoUnit> UNITS = Map.of(
            "ms", ChronoUnit.MILLIS,
            "s", ChronoUnit.SECONDS,
            "m", ChronoUnit.MINUTES,
            "h", ChronoUnit.HOURS,
            "d", ChronoUnit.DAYS);

    private Times() {}

    /**
     * Reads a {@link Duration}, or text such as {@code 30m}, {@code 1h30m} or {@code PT30M}.
     *
     * @throws IllegalArgumentException for anything else, a bare number included
     */
    public static Duration duration(@Nullable Object value) {
        if (value instanceof Duration duration) {
            return duration;
        }
        try {
            if (value instanceof CharSequence text) {
                return parseDuration(text.toString().strip());
            }
        } catch (DateTimeException | ArithmeticException e) {
            throw notADuration(value, e);
        }
        throw notADuration(value, null);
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
            return parseUnsigned(text.substring(1)).negated();
        }
        return parseUnsigned(text);
    }

    private static Duration parseUnsigned(String text) {
        Duration sum = Duration.ZERO;
        Matcher part = PART.matcher(text);
        int end = 0;
        while (part.region(end, text.length()).lookingAt()) {
            sum = sum.plus(Long.parseLong(part.group(1)), requireNonNull(UNITS.get(part.group(2))));
            end = part.end();
        }
        return end > 0 && end == text.length() ? sum : Duration.parse(text);
    }

    private static IllegalArgumentException notADuration(@Nullable Object value, @Nullable Exception cause) {
        return new IllegalArgumentException(
                Text.quote(value) + " is not a duration with a unit. Write 500ms, 45s, 30m, 1h30m, 7d or PT30M,"
                        + " or pass a java.time.Duration.",
                cause);
    }

    private static IllegalArgumentException notAnInstant(@Nullable Object value, @Nullable Exception cause) {
        return new IllegalArgumentException(
                Text.quote(value) + " is not a time with a zone or offset. Write 2030-01-31T09:00:00Z or"
                        + " 2030-01-31T10:00+01:00, or pass an Instant, OffsetDateTime or ZonedDateTime.",
                cause);
    }
}
