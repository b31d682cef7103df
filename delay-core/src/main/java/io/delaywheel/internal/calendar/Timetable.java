package io.delaywheel.internal.calendar;

import static java.util.Objects.requireNonNullElse;

import io.delaywheel.Due;
import io.delaywheel.Repeat;
import io.delaywheel.internal.Text;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/**
 * The due times of one series, each later than its nominal time by the series' share of its spread.
 *
 * <p>A rule holds from when it was given. A series that is paused in January, given another rule in March and resumed
 * in May still owes February by its former rule, and April by the new one.
 */
public final class Timetable {

    /** Callers make a first time from their own clock, a moment before the send. */
    private static final long FIRST_TIME_GRACE_MS = 60_000;

    private static final int MOST_FORMER = 20;

    /**
     * Since when a series has its rule.
     *
     * @param former the rules before it, oldest first, of which it may still owe a time
     */
    public record Since(long ms, List<Stretch> former) {

        public static final Since EVER = new Since(-Rule.LAST_MS, List.of());
    }

    private final Repeat repeat;
    private final long offsetMs;
    private final Since since;
    private final Stretch current;
    private final List<Stretch> stretches;

    public Timetable(Repeat repeat, long offsetMs) {
        this(repeat, offsetMs, Since.EVER);
    }

    public Timetable(Repeat repeat, long offsetMs, Since since) {
        this.repeat = repeat;
        this.offsetMs = offsetMs;
        this.since = since;
        this.current = Stretch.of(repeat, since.ms());
        this.stretches =
                Stream.concat(since.former().stream(), Stream.of(current)).toList();
    }

    public Repeat repeat() {
        return repeat;
    }

    public Since since() {
        return since;
    }

    /**
     * Where a series starts that is sent now. Times before the send are not missed ones.
     *
     * @throws IllegalArgumentException if it would never fire, or not for 100 years
     */
    public Progress start(long nowMs) {
        Progress start = requireTimeLeft(after(startMs(repeat, nowMs), 0));
        Due.at(Instant.ofEpochMilli(start.nominal().ms())).resolve(Instant.ofEpochMilli(nowMs));
        return start;
    }

    private static long startMs(Repeat repeat, long nowMs) {
        long firstMs = Rule.of(repeat.rule(), repeat.zone()).firstMs().orElse(Long.MAX_VALUE);
        return firstMs <= nowMs && firstMs >= nowMs - FIRST_TIME_GRACE_MS ? firstMs - 1 : nowMs;
    }

    /**
     * The past of a rule that takes over now.
     *
     * @param oldest the place of the first occurrence that has not been attempted
     * @throws IllegalStateException if too many rules would have times left
     */
    public Since handOver(Repeat next, Progress oldest, long nowMs) {
        long startMs = Math.max(since.ms(), startMs(next, nowMs));
        List<Stretch> owed = stretches.stream()
                .map(stretch -> stretch.endingAt(startMs))
                .filter(stretch -> stretch.after(oldest.passedMs(), oldest.count()) != null)
                .toList();
        if (owed.size() > MOST_FORMER) {
            throw new IllegalStateException("The series still owes occurrences of its last " + MOST_FORMER
                    + " rules, which is the limit. Resume it or its destination, or cancel it and send it anew.");
        }
        return new Since(startMs, owed);
    }

    /**
     * Where a series goes on under this timetable.
     *
     * @param keep whether its next time is still one of the series
     * @throws IllegalArgumentException if it would never fire
     */
    public Progress takeOver(Progress progress, boolean keep) {
        boolean stays =
                keep && !progress.hasEnded() && stretchOf(progress.nominal()).holds(progress.nominal());
        return stays ? progress : requireTimeLeft(after(progress.passedMs(), progress.count()));
    }

    private Progress requireTimeLeft(Progress progress) {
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
        Nominal next = null;
        for (int i = 0; next == null && i < stretches.size(); i++) {
            next = stretches.get(i).after(passedMs, count);
        }
        return new Progress(passedMs, count, next, null);
    }

    private Stretch stretchOf(Nominal time) {
        return time.ms() > since.ms()
                ? current
                : since.former().stream()
                        .filter(stretch -> stretch.holds(time))
                        .findFirst()
                        .orElse(current);
    }

    /** A stored place, by the time zone database of this JVM. */
    public Progress again(Progress stored) {
        return stored.hasEnded() || stored.nominal().ms() <= since.ms()
                ? stored
                : new Progress(
                        stored.passedMs(), stored.count(), current.times().again(stored.nominal()), stored.movedMs());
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
        Nominal last = from;
        for (Nominal next = from;
                next != null && next.ms() + offsetMs <= dueByMs;
                next = after(last.ms(), last.number()).next()) {
            Stretch stretch = stretchOf(next);
            long limitMs = Math.min(stretch.lastMs(), dueByMs - offsetMs);
            last = limitMs <= next.ms() ? next : stretch.times().latest(next, limitMs, stretch.lastNumber());
        }
        return last;
    }

    /** The due times from a place on. */
    public List<Instant> dueTimes(Progress from, int count) {
        return Stream.iterate(from, progress -> !progress.hasEnded(), this::following)
                .limit(count)
                .map(progress -> Instant.ofEpochMilli(dueMs(progress)))
                .toList();
    }
}
