package io.delaywheel.internal.calendar;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.delaywheel.internal.Text;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The endless row of times that a rule's text stands for. The text is stored, so its forms can never change. */
public abstract sealed class Rule permits CronRule, EveryRule {

    /** The end of the year 9999, after which no rule fires. */
    static final long LAST_MS = 253_402_300_799_999L;

    private static final Pattern EVERY = Pattern.compile("every (\\S+) from (\\S+)(?: (\\S+))?");

    private record Key(String text, @Nullable ZoneId zone) {}

    private static final LoadingCache<Key, Rule> PARSED =
            Caffeine.newBuilder().maximumSize(2_000).executor(Runnable::run).build(Rule::parse);

    /**
     * Reads a rule.
     *
     * @throws IllegalArgumentException if the text is no rule, or one that never fires
     */
    public static Rule of(String text, @Nullable ZoneId zone) {
        return requireNonNull(PARSED.get(new Key(requireNonNull(text, "rule"), zone)));
    }

    /** Checks a cron expression, and gives it single spaces and one case. */
    public static String cronText(@Nullable Object expression) {
        String text = expression == null ? "" : expression.toString();
        return of(text.startsWith("every ") ? text.toUpperCase(Locale.ROOT) : text, ZoneOffset.UTC)
                .text();
    }

    /** An instant in whole milliseconds, within the years in which rules fire. */
    public static long clamp(Instant instant) {
        return instant.isAfter(Instant.ofEpochMilli(LAST_MS))
                ? LAST_MS
                : instant.isBefore(Instant.ofEpochMilli(-LAST_MS)) ? -LAST_MS : instant.toEpochMilli();
    }

    private static Rule parse(Key key) {
        Matcher every = EVERY.matcher(key.text());
        if (!every.matches()) {
            return new CronRule(key.text(), key.zone());
        }
        try {
            return key.zone() == null
                    ? EveryRule.fixed(Duration.parse(every.group(1)), Instant.parse(every.group(2)))
                    : EveryRule.calendar(
                            Period.parse(every.group(1)),
                            LocalDateTime.parse(every.group(2)),
                            every.group(3) == null ? null : ZoneOffset.of(every.group(3)),
                            key.zone());
        } catch (DateTimeException | ArithmeticException e) {
            throw new IllegalArgumentException(
                    Text.quote(key.text()) + " is no rule. Give Repeat.every a period and a first time.", e);
        }
    }

    /** The form that is stored and shown. */
    public abstract String text();

    /** The instant of its first time, if it has one of its own. */
    abstract OptionalLong firstMs();

    /**
     * The first time after an instant.
     *
     * @param count how many times the series has had, for a rule that cannot tell
     */
    abstract @Nullable Nominal after(long afterMs, long count);

    /** The last time within both limits, of which {@code from} is one. */
    abstract Nominal latest(Nominal from, long lastMs, long lastNumber);

    /** A time that was worked out earlier, by the time zone database of this JVM. */
    abstract Nominal again(Nominal stored);
}
