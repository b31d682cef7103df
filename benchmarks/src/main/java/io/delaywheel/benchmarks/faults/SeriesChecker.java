package io.delaywheel.benchmarks.faults;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Compares the times of a series with what the consumers got. */
final class SeriesChecker {

    private SeriesChecker() {}

    /**
     * Each time up to its end must arrive, under one id and in order. A cancelled series may stop sooner, and has no gap.
     *
     * @param cancelledMillis a time by which its cancel had been committed, or null if it ran to its end
     * @param copies in the topic's order
     */
    static void check(
            SeriesPlan plan,
            @Nullable Long cancelledMillis,
            List<Copy> copies,
            boolean withoutRepeats,
            Verdict verdict) {
        NavigableMap<Long, Copy> firsts = new TreeMap<>();
        for (Copy copy : copies) {
            Consumer<Finding> note = finding -> verdict.add(finding, () -> " " + copy + " of " + plan);
            long sinceFirst = copy.dueMillis() - plan.firstMillis();
            boolean beyond = plan.untilMillis() != null && copy.dueMillis() > plan.untilMillis();
            if (!copy.whole() || sinceFirst < 0 || sinceFirst % plan.periodMillis() != 0 || beyond) {
                note.accept(Finding.DAMAGED);
            }
            if (copy.publishedMillis() < copy.dueMillis()) {
                note.accept(Finding.EARLY);
            }
            if (cancelledMillis != null && copy.dueMillis() > cancelledMillis) {
                note.accept(Finding.AFTER_CANCEL);
            }
            Copy first = firsts.putIfAbsent(copy.dueMillis(), copy);
            if (first != null) {
                Finding repeat = withoutRepeats ? Finding.FORBIDDEN_REPEAT : Finding.REPEAT;
                note.accept(first.id().equals(copy.id()) ? repeat : Finding.DOUBLED);
            } else if (firsts.lastKey() > copy.dueMillis()) {
                note.accept(Finding.OUT_OF_ORDER);
            }
        }
        long lastMillis = requireNonNullElse(plan.untilMillis(), firsts.isEmpty() ? 0L : firsts.lastKey());
        LongStream.iterate(plan.firstMillis(), time -> time <= lastMillis, time -> time + plan.periodMillis())
                .filter(time -> !firsts.containsKey(time))
                .forEach(time -> verdict.add(Finding.LOST, () -> " the time " + time + " of " + plan));
    }
}
