package io.delaywheel.benchmarks.faults;

import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Set;

/**
 * The time in which the broker refused some topics, which is from the start of the run.
 *
 * @param calmMillis from when the dead topics were the only trouble left
 * @param endMillis when they began to come alive
 */
record DeadSpell(Set<String> topics, long calmMillis, long endMillis) {

    static final DeadSpell NONE = new DeadSpell(Set.of(), 0, 0);

    /** Twice the longest back-off of a destination, which the last fault may have left running. */
    private static final long HELD_UP_MILLIS = 10_000;

    /** Until when no publish to this topic can have been attempted. */
    long refusedUntilMillis(String topic) {
        return topics.contains(topic) ? endMillis : 0;
    }

    /** Whether the first copy of a message for a live topic was far too late, with no fault to account for it. */
    boolean heldUp(Copy first) {
        return !topics.isEmpty()
                && !topics.contains(first.topic())
                && first.arrivedMillis() - Math.max(first.dueMillis(), calmMillis) > HELD_UP_MILLIS;
    }

    /** The lateness of the live topics' messages that fell due in the calm. */
    LongSummaryStatistics calmLateness(List<Copy> copies) {
        return copies.stream()
                .filter(copy -> !topics.contains(copy.topic()) && copy.dueMillis() >= calmMillis)
                .mapToLong(copy -> copy.arrivedMillis() - copy.dueMillis())
                .summaryStatistics();
    }
}
