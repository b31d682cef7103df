package io.delaywheel.internal.series;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.delaywheel.IfMissed;
import io.delaywheel.Repeat;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.calendar.Nominal;
import io.delaywheel.internal.calendar.Progress;
import io.delaywheel.internal.calendar.Timetable;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.SeriesRow;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One locked series in memory. It decides, and {@link SeriesWrites} stores what it has decided.
 *
 * <p>An occurrence is stored ahead of its time as an ordinary message, in the transaction that moves the series past it.
 * Until it is attempted it can be taken back, which moves the series back too. So each nominal time is either ahead of
 * the series or stored, and never both.
 *
 * <p>A missed occurrence that is already stored goes by its expiry, so the delivery loop knows nothing of series. With
 * {@link IfMissed#LATEST}, Monday's 08:00 expires just before Tuesday's is due.
 */
public final class Series {

    /** The most occurrences of its rule that a series keeps stored. */
    static final int MOST_STORED = 16;

    private static final int MOST_WITH_EXTRAS = 32;
    private static final int MOST_IN_A_LEAP = 400;
    private static final long SKIP_TOLERANCE_MS = 60_000;

    private final long nowMs;
    private final List<Occurrence> occurrences;
    private final List<Occurrence> before;
    private final Set<UUID> missed = new HashSet<>();
    private final List<MessageRow> skipped = new ArrayList<>();
    private MessageRow template;
    private SeriesRow.Definition definition;
    private Timetable timetable;
    private Progress progress;
    private boolean paused;

    /** @param held whether it is pending and this transaction may end it */
    record Occurrence(Progress progress, MessageRow row, boolean held) {

        boolean isExtra() {
            return progress.nominal().number() == 0;
        }
    }

    /** @param template its message, with the payload */
    Series(MessageRow template, SeriesRow row, List<Occurrence> occurrences, long nowMs) {
        this.template = template;
        this.definition = row.definition();
        this.timetable = definition.timetable(template, row.past());
        this.progress = timetable.again(row.progress());
        this.paused = row.paused();
        this.occurrences = new ArrayList<>(occurrences);
        this.nowMs = nowMs;
        this.before = occurrences;
    }

    /** A series that is sent for the first time. */
    public static Series start(MessageRow template, SeriesRow.Definition definition, long nowMs) {
        SeriesRow.Past past = SeriesRow.Past.of(Timetable.Since.EVER);
        Progress start = definition.timetable(template, past).start(nowMs);
        Series series = new Series(
                template,
                new SeriesRow(template.id(), definition, past, 0, false, start, List.of(), null, null),
                List.of(),
                nowMs);
        series.keepUp();
        return series;
    }

    /** Stores the occurrences whose time is near, and drops those that a dead or paused destination has missed. */
    public void keepUp() {
        if (timetable.repeat().ifMissed() != IfMissed.ALL) {
            occurrences.removeIf(one -> one.held()
                    && !one.isExtra()
                    && one.row().hasExpired(nowMs)
                    && missed.add(one.row().id()));
        }
        while (!paused && !progress.hasEnded() && occurrences.size() < MOST_STORED && storeAtMs() <= nowMs) {
            storeNext();
        }
    }

    /** As {@link #keepUp}, for a test whose clock has leapt: each time on the way counts as met, and not as missed. */
    public void keepUpAsIfOnTime() {
        while (!paused
                && !progress.hasEnded()
                && occurrences.size() < MOST_IN_A_LEAP
                && timetable.dueMs(progress) <= nowMs) {
            occurrences.add(new Occurrence(
                    progress, template.occurrence(progress.nominal(), timetable.dueMs(progress), null, nowMs), true));
            progress = timetable.following(progress);
        }
        keepUp();
    }

    private void storeNext() {
        IfMissed ifMissed = timetable.repeat().ifMissed();
        Progress next = ifMissed == IfMissed.ALL ? progress : timetable.latestDue(progress, nowMs);
        progress = timetable.following(next);
        MessageRow row =
                template.occurrence(next.nominal(), timetable.dueMs(next), expiryMs(gapMs(next, progress)), nowMs);
        if (ifMissed != IfMissed.SKIP || !row.hasExpired(nowMs)) {
            occurrences.add(new Occurrence(next, row, true));
        }
    }

    private long gapMs(Progress one, Progress following) {
        return following.hasEnded() ? Long.MAX_VALUE : timetable.dueMs(following) - timetable.dueMs(one);
    }

    private @Nullable Long expiryMs(long gapMs) {
        Long given = template.expiresMs();
        return switch (timetable.repeat().ifMissed()) {
            case ALL -> given;
            case LATEST ->
                gapMs == Long.MAX_VALUE
                        ? given
                        : Long.valueOf(Math.min(Math.max(1, gapMs - 1), requireNonNullElse(given, Long.MAX_VALUE)));
            case SKIP -> requireNonNullElse(given, Math.min(SKIP_TOLERANCE_MS, Math.max(1, gapMs / 2)));
        };
    }

    private long storeAtMs() {
        return Waking.storeAtMs(
                template.id(), timetable.dueMs(progress), gapMs(progress, timetable.following(progress)));
    }

    /** Tells whether that changed anything. */
    public boolean setPaused(boolean pause) {
        if (paused == pause) {
            return false;
        }
        paused = pause;
        if (pause) {
            takeBack(one -> true);
        } else if (timetable.repeat().ifMissed() == IfMissed.SKIP
                && !progress.hasEnded()
                && timetable.dueMs(progress) < nowMs) {
            progress = timetable.following(timetable.latestDue(progress, nowMs - 1));
        }
        keepUp();
        return true;
    }

    /** Tells whether there was a next occurrence. */
    public boolean skipNext() {
        boolean any = findNext();
        if (any) {
            skipped.add(template.occurrence(progress.nominal(), timetable.dueMs(progress), null, nowMs));
            progress = timetable.following(progress);
            keepUp();
        }
        return any;
    }

    /**
     * Gives the next occurrence another due time, and tells whether there was one.
     *
     * @param message the series' message from that occurrence on
     */
    public boolean moveNext(long dueMs, MessageRow message) {
        boolean any = findNext();
        if (any) {
            template = message;
            progress = progress.movedTo(Math.max(dueMs, nowMs));
            keepUp();
        }
        return any;
    }

    /** Goes to the occurrence that would leave next, which for a series that is behind is not the first that it missed. */
    private boolean findNext() {
        takeBack(one -> true);
        IfMissed ifMissed = timetable.repeat().ifMissed();
        if (!progress.hasEnded() && ifMissed != IfMissed.ALL) {
            progress = timetable.latestDue(progress, nowMs);
            if (ifMissed == IfMissed.SKIP && timetable.dueMs(progress) < nowMs) {
                progress = timetable.following(progress);
            }
        }
        return !progress.hasEnded();
    }

    /** Adds an occurrence that is due now and is none of the rule's. */
    public MessageRow sendNow() {
        if (occurrences.size() >= MOST_WITH_EXTRAS) {
            throw new IllegalStateException(
                    "The series " + Text.quote(template.name()) + " has " + MOST_WITH_EXTRAS
                            + " occurrences waiting, which is the limit. See why its destination takes none, or retry its parked ones.");
        }
        Nominal now = new Nominal(nowMs, nowMs, 0);
        MessageRow row = template.occurrence(now, nowMs, template.expiresMs(), nowMs);
        occurrences.add(new Occurrence(new Progress(nowMs, 0, now, null), row, true));
        return row;
    }

    /**
     * Goes on with another message or rule. Occurrences that are due stay as they are, the old rule keeps its times up to
     * now, and no time that the series has passed comes again.
     *
     * @throws IllegalArgumentException if the new rule would never fire
     */
    public void replace(MessageRow message, SeriesRow.Definition replacement, Repeat rule) {
        keepUp();
        takeBack(one -> one.row().dueMs() > nowMs);
        boolean sameTimes = definition.hasTheTimesOf(replacement);
        Progress oldest = occurrences.stream()
                .filter(one -> one.held() && !one.isExtra())
                .map(Occurrence::progress)
                .findFirst()
                .orElse(progress);
        Timetable.Since since = sameTimes ? timetable.since() : timetable.handOver(rule, oldest, nowMs);
        template = message;
        definition = replacement;
        timetable = replacement.timetable(message, SeriesRow.Past.of(since));
        progress = timetable.takeOver(
                progress,
                sameTimes || (!progress.hasEnded() && progress.nominal().ms() <= since.ms()));
        keepUp();
    }

    /** Goes on for another destination. Occurrences that are due stay as they are. */
    public void redirect(long destination) {
        takeBack(one -> one.row().dueMs() > nowMs);
        template = template.withDestination(destination);
        keepUp();
    }

    /** Takes back the latest occurrences, for as long as no time that is used up lies after them, and nobody has moved one by its id. */
    private void takeBack(Predicate<Occurrence> wanted) {
        for (int i = occurrences.size() - 1; i >= 0; i--) {
            Occurrence last = occurrences.get(i);
            if (last.isExtra()) {
                continue;
            }
            Progress made = last.progress();
            if (!last.held() || last.row().version() != 0 || !wanted.test(last) || !isJustBefore(made)) {
                return;
            }
            occurrences.remove(i);
            progress = timetable.again(made);
        }
    }

    /** It is not where a later one has been cancelled or attempted, which must not come again. */
    private boolean isJustBefore(Progress made) {
        return timetable.following(made).passedMs() == progress.passedMs();
    }

    /** Whether no occurrence is to come that has not been attempted. */
    public boolean isOver() {
        return progress.hasEnded() && pending().findAny().isEmpty();
    }

    /** When the next occurrence leaves. The series must not be over. */
    public long nextDueMs() {
        return pending().mapToLong(MessageRow::dueMs).min().orElseGet(() -> timetable.dueMs(progress));
    }

    private Stream<MessageRow> pending() {
        return occurrences.stream().map(Occurrence::row).filter(MessageRow::isPending);
    }

    public MessageRow template() {
        return template;
    }

    public SeriesRow.Definition definition() {
        return definition;
    }

    /** Whether one of those that have {@link #ended} was too late, and not taken back. */
    boolean hasMissed(MessageRow occurrence) {
        return missed.contains(occurrence.id());
    }

    List<MessageRow> skipped() {
        return skipped;
    }

    List<MessageRow> added() {
        return without(occurrences, before);
    }

    List<MessageRow> ended() {
        return without(before, occurrences);
    }

    private static List<MessageRow> without(List<Occurrence> all, List<Occurrence> others) {
        Set<UUID> ids = others.stream().map(one -> one.row().id()).collect(toSet());
        return all.stream()
                .map(Occurrence::row)
                .filter(row -> !ids.contains(row.id()))
                .toList();
    }

    SeriesRow row() {
        boolean runs = !paused && !progress.hasEnded();
        return new SeriesRow(
                template.id(),
                definition,
                SeriesRow.Past.of(timetable.since()),
                template.bytes(),
                paused,
                progress,
                occurrences.stream()
                        .map(one -> new SeriesRow.Outstanding(one.row().id(), one.progress()))
                        .toList(),
                runs ? timetable.dueMs(progress) : null,
                wakeMs());
    }

    @Nullable
    Long wakeMs() {
        if (progress.hasEnded()) {
            return Waking.againAtMs(pending().mapToLong(MessageRow::dueMs).max().orElse(nowMs), nowMs);
        }
        if (paused) {
            return null;
        }
        long storeAtMs = storeAtMs();
        if (storeAtMs <= nowMs) {
            return Waking.againAtMs(
                    occurrences.stream()
                            .mapToLong(one -> one.row().scheduledMs())
                            .max()
                            .orElse(nowMs),
                    nowMs);
        }
        return definition.zone() == null ? storeAtMs : Waking.withZoneCheckMs(storeAtMs, nowMs);
    }
}
