package io.delaywheel.internal.calendar;

import io.delaywheel.internal.Text;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.support.CronExpression;
import org.springframework.util.function.SingletonSupplier;

/**
 * A cron expression in a zone. Spring matches the fields against local times, and this class places those in the zone,
 * because Spring would skip a time in a gap and repeat one in an overlap.
 *
 * <p>New York goes from 02:00 to 03:00 in March, and from 02:00 back to 01:00 in November. A daily 02:30 is then 03:30,
 * and a daily 01:30 comes once. A rule for every half hour follows real time, so it has 01:30 twice and no 02:30.
 */
final class CronRule extends Rule {

    private static final String FIELDS = "second, minute, hour, day of the month, month and day of the week";
    private static final long HOUR_MS = Duration.ofHours(1).toMillis();

    private final String text;
    private final CronExpression fields;
    private final ZoneId zone;
    private final LocalDateTime firstOfADay;
    private final boolean coversEveryHour;
    private final Supplier<Hour> hour = SingletonSupplier.of(this::walkAnHour);

    /** The times of each hour that matches, while the clocks do not change. */
    private record Hour(int count, Duration firstToLast) {}

    CronRule(String given, @Nullable ZoneId zone) {
        String spaced = given.replaceAll("[\\s\\h]+", " ").strip();
        this.text = spaced.startsWith("@") ? spaced.toLowerCase(Locale.ROOT) : spaced.toUpperCase(Locale.ROOT);
        this.fields = parse(text);
        if (zone == null) {
            throw new IllegalArgumentException("The cron rule " + Text.quote(text)
                    + " has no zone. Give one, such as Europe/Paris or UTC; the server's is never assumed.");
        }
        this.zone = zone;
        LocalDateTime first = fields.next(LocalDateTime.of(1999, 12, 31, 23, 59, 59));
        if (first == null) {
            throw new IllegalArgumentException(
                    "The cron rule " + Text.quote(text)
                            + " never fires: no date matches its day, month and day of the week. For a month's last day write L.");
        }
        this.firstOfADay = first;
        this.coversEveryHour = IntStream.range(0, 24)
                .mapToObj(first::withHour)
                .allMatch(time -> time.equals(fields.next(time.minusSeconds(1))));
    }

    private static CronExpression parse(String text) {
        int count = text.isEmpty() ? 0 : text.split(" ", -1).length;
        if (count == 5) {
            throw new IllegalArgumentException("The cron rule " + Text.quote(text) + " has five fields, and needs six: "
                    + FIELDS + ". Write " + Text.quote("0 " + text) + ".");
        }
        if (count != 6 && !text.startsWith("@")) {
            throw new IllegalArgumentException("The cron rule " + Text.quote(text) + " has " + count
                    + " fields, and needs six: " + FIELDS + ", as in '0 0 8 * * *'. In place of a year, give until.");
        }
        try {
            return CronExpression.parse(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("The cron rule " + Text.quote(text) + " cannot be read: "
                    + Text.oneLine(String.valueOf(e.getMessage())) + ". Its fields are " + FIELDS
                    + "; the macros are @hourly, @daily, @weekly, @monthly and @yearly.");
        }
    }

    @Override
    public String text() {
        return text;
    }

    @Override
    OptionalLong firstMs() {
        return OptionalLong.empty();
    }

    @Override
    @Nullable
    Nominal after(long afterMs, long count) {
        Instant after = Instant.ofEpochMilli(afterMs);
        return coversEveryHour ? inRealTime(after, count + 1) : onTheWall(after, count + 1);
    }

    /** Matches what the clocks show, one stretch between their changes at a time. */
    private @Nullable Nominal inRealTime(Instant start, long number) {
        Instant after = start;
        ZoneOffset offset = zone.getRules().getOffset(after);
        ZoneOffsetTransition change = zone.getRules().nextTransition(after);
        while (true) {
            LocalDateTime wall = fields.next(LocalDateTime.ofInstant(after, offset));
            if (wall == null) {
                return null;
            }
            if (change == null || wall.toInstant(offset).isBefore(change.getInstant())) {
                return Nominal.of(wall.toInstant(offset), wall, number);
            }
            after = change.getInstant().minusNanos(1);
            offset = change.getOffsetAfter();
            change = zone.getRules().nextTransition(change.getInstant());
        }
    }

    /** Times from within a gap land among those just after it, so there are two candidates on both sides of a gap. */
    private @Nullable Nominal onTheWall(Instant after, long number) {
        LocalDateTime now = LocalDateTime.ofInstant(after, zone);
        ZoneOffsetTransition last = zone.getRules().previousTransition(after.plusNanos(1));
        Nominal moved = null;
        if (last != null
                && after.isBefore(last.getInstant().plus(last.getDuration().abs()))) {
            if (last.isGap()) {
                moved = match(LocalDateTime.ofInstant(after, last.getOffsetBefore()), number);
                moved = moved != null && moved.wall().isBefore(last.getDateTimeAfter()) ? moved : null;
            } else {
                now = last.getDateTimeBefore().minusNanos(1);
            }
        }
        Nominal next = match(now, number);
        ZoneOffsetTransition coming = next == null ? null : zone.getRules().getTransition(next.wall());
        if (coming != null && coming.isGap()) {
            next = earlier(next, match(coming.getDateTimeAfter().minusNanos(1), number));
        }
        return earlier(moved, next);
    }

    private @Nullable Nominal match(LocalDateTime after, long number) {
        LocalDateTime wall = fields.next(after);
        return wall == null ? null : place(wall, number);
    }

    private Nominal place(LocalDateTime wall, long number) {
        return Nominal.of(wall.atZone(zone).toInstant(), wall, number);
    }

    private static @Nullable Nominal earlier(@Nullable Nominal one, @Nullable Nominal other) {
        return one == null || (other != null && other.ms() <= one.ms()) ? other : one;
    }

    @Override
    Nominal latest(Nominal from, long lastMs, long lastNumber) {
        Nominal last = from;
        while (true) {
            Nominal next = after(last.ms(), last.number());
            if (next == null || next.ms() > lastMs || next.number() > lastNumber) {
                return last;
            }
            last = next.ms() + HOUR_MS <= lastMs && startsAPlainHour(next) ? lastOfItsHour(next, lastNumber) : next;
        }
    }

    private boolean startsAPlainHour(Nominal time) {
        Instant instant = Instant.ofEpochMilli(time.ms());
        ZoneOffsetTransition change = zone.getRules().previousTransition(instant.plusMillis(HOUR_MS));
        return time.wall().getMinute() == firstOfADay.getMinute()
                && time.wall().getSecond() == firstOfADay.getSecond()
                && (change == null
                        || change.getInstant().plus(change.getDuration().abs()).isBefore(instant));
    }

    /** Counting whole hours keeps a long pause of a frequent rule cheap. */
    private Nominal lastOfItsHour(Nominal first, long lastNumber) {
        long number = first.number() + hour.get().count() - 1;
        long laterMs = hour.get().firstToLast().toMillis();
        return number > lastNumber ? first : new Nominal(first.ms() + laterMs, first.wallMs() + laterMs, number);
    }

    private Hour walkAnHour() {
        LocalDateTime end = firstOfADay.truncatedTo(ChronoUnit.HOURS).plusHours(1);
        int count = 0;
        LocalDateTime last = firstOfADay;
        for (LocalDateTime time = firstOfADay; time != null && time.isBefore(end); time = fields.next(time)) {
            count++;
            last = time;
        }
        return new Hour(count, Duration.between(firstOfADay, last));
    }

    @Override
    Nominal again(Nominal stored) {
        return coversEveryHour ? stored : place(stored.wall(), stored.number());
    }
}
