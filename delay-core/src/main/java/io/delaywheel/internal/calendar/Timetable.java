package io.delaywheel.internal.calendar;

import static java.util.Objects.requireNonNullElse;

import io.delaywheel.Due;
import io.delaywheel.Repeat;
import io.delaywheel.internal.Text;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** The due times of one series: its rule's times within their limits, each later by the series' share of its spread. */
public final class Timetable {

    /** Callers make a first time from their own clock, a moment before the send. */
    private static final long FIRST_TIME_GRACE_MS = 60_000;

    private final Repeat repeat;
    private final Rule rule;
    private final long offsetMs;
    private final long lastMs;
    private final long lastNumber;

    public Timetable(Repeat repeat, long offsetMs) {
        this.repeat = repeat;
        this.rule = Rule.of(repeat.rule(), repeat.zone());
        this.offsetMs = offsetMs;
        this.lastMs = repeat.until() == null ? Rule.LAST_MS : repeat.until().toEpochMilli();
        this.lastNumber = requireNonNullElse(repeat.times(), Long.MAX_VALUE);
    }

    public Repeat repeat() {
        return repeat;
    }

    /**
     * Where a series starts that is sent now. Times before the send are not missed ones.
     *
     * @throws IllegalArgumentException if it would never fire, or not for 100 years
     */
    public Progress start(long nowMs) {
        long firstMs = rule.firstMs().orElse(Long.MAX_VALUE);
        boolean justStarted = firstMs <= nowMs && firstMs >= nowMs - FIRST_TIME_GRACE_MS;
        Progress start = requireTimeLeft(after(justStarted ? firstMs - 1 : nowMs, 0));
        Due.at(Instant.ofEpochMilli(start.nominal().ms())).resolve(Instant.ofEpochMilli(nowMs));
        return start;
    }

    /** Refuses a place at which the rule has ended. */
    public Progress requireTimeLeft(Progress progress) {
        if (progress.hasEnded()) {
            throw new IllegalArgumentException("The rule " + Text.quote(repeat.rule()) + " never fires from now on"
                    + (repeat.until() == null ? "" : ", with until " + repeat.until())
                    + (repeat.times() == null ? "" : ", with times " + repeat.times())
                    + ". Give a later until or more times; to end a series, cancel it.");
        }
        return progress;
    }

    /** The place of a series that has had {@code count} times up to an instant. */
    public Progress after(long passedMs, long count) {
        Nominal next = rule.after(passedMs, count);
        boolean within = next != null && next.ms() <= lastMs && next.number() <= lastNumber;
        return new Progress(passedMs, count, within ? next : null, null);
    }

    /** A stored place, by the time zone database of this JVM. */
    public Progress again(Progress stored) {
        return stored.hasEnded()
                ? stored
                : new Progress(stored.passedMs(), stored.count(), rule.again(stored.nominal()), stored.movedMs());
    }

    public long dueMs(Progress progress) {
        return requireNonNullElse(progress.movedMs(), progress.nominal().ms() + offsetMs);
    }

    /** The place after the next occurrence. One that was moved takes the times that it has passed with it. */
    public Progress following(Progress progress) {
        Nominal last = progress.movedMs() == null ? progress.nominal() : latest(progress.nominal(), progress.movedMs());
        return after(last.ms(), last.number());
    }

    /** The place of the last occurrence that is due by a time, or else the given one. */
    public Progress latestDue(Progress progress, long nowMs) {
        Progress following = dueMs(progress) < nowMs ? following(progress) : progress;
        if (following.equals(progress) || following.hasEnded() || dueMs(following) > nowMs) {
            return progress;
        }
        Nominal latest = latest(following.nominal(), nowMs);
        return new Progress(latest.ms() - 1, latest.number() - 1, latest, null);
    }

    private Nominal latest(Nominal from, long dueByMs) {
        long limitMs = Math.min(lastMs, dueByMs - offsetMs);
        return limitMs <= from.ms() ? from : rule.latest(from, limitMs, lastNumber);
    }

    /** The due times from a place on. */
    public List<Instant> dueTimes(Progress from, int count) {
        return Stream.iterate(from, progress -> !progress.hasEnded(), this::following)
                .limit(count)
                .map(progress -> Instant.ofEpochMilli(dueMs(progress)))
                .toList();
    }
}
