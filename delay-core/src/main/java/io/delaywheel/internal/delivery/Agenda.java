package io.delaywheel.internal.delivery;

import io.delaywheel.internal.WheelClock;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * When each destination is next looked at, so that a turn costs nothing for those that have nothing to do. A look too
 * many does no harm.
 */
final class Agenda {

    private final WheelClock clock;
    private final Runnable wakeLoop;
    private final Set<DestinationState> called = new LinkedHashSet<>();

    private final Queue<DestinationState> woken = new ConcurrentLinkedQueue<>();
    private final Ranking atPoll = new Ranking();
    private final Ranking byDueTime = new Ranking();
    private final Ranking byElapsedTime = new Ranking();

    Agenda(WheelClock clock, Runnable wakeLoop) {
        this.clock = clock;
        this.wakeLoop = wakeLoop;
    }

    void now(DestinationState destination) {
        called.add(destination);
    }

    /** As {@link #now}, from any thread. */
    void wake(DestinationState destination) {
        woken.add(destination);
        wakeLoop.run();
    }

    /** By the database's clock. It takes the place of the last such time. */
    void atDueTime(DestinationState destination, long dueMs) {
        byDueTime.put(destination, dueMs);
    }

    /** By {@link WheelClock#elapsedMs()}. It takes the place of the last such time. */
    void atElapsedTime(DestinationState destination, long elapsedMs) {
        byElapsedTime.put(destination, elapsedMs);
    }

    /** For what waits on something that sends no word when it ends. */
    void atNextPoll(DestinationState destination) {
        atPollFrom(destination, Long.MIN_VALUE);
    }

    /** At the first poll from an elapsed time on, unless it has an earlier one. The highest number stands for never. */
    void atPollFrom(DestinationState destination, long elapsedMs) {
        if (elapsedMs < atPoll.rankOf(destination)) {
            atPoll.put(destination, elapsedMs);
        }
    }

    /** From when on somebody waits for a poll. The highest number stands for never. */
    long pollWantedMs() {
        return atPoll.first();
    }

    void polled() {
        for (DestinationState destination : atPoll.take(Integer.MAX_VALUE, clock.elapsedMs())) {
            destination.polled();
            called.add(destination);
        }
    }

    void remove(DestinationState destination) {
        atPoll.remove(destination);
        byDueTime.remove(destination);
        byElapsedTime.remove(destination);
    }

    /** Those whose time has come. They are on the agenda no more, but for their other times. */
    List<DestinationState> take() {
        for (DestinationState next = woken.poll(); next != null; next = woken.poll()) {
            called.add(next);
        }
        called.addAll(byDueTime.take(Integer.MAX_VALUE, clock.nowMs()));
        called.addAll(byElapsedTime.take(Integer.MAX_VALUE, clock.elapsedMs()));
        List<DestinationState> taken = new ArrayList<>(called);
        // One by one, since clear() would sweep the whole table that the set once needed.
        taken.forEach(called::remove);
        return taken;
    }

    /** How long until the next look, up to a limit. */
    long idleMs(long mostMs) {
        if (!called.isEmpty() || !woken.isEmpty()) {
            return 0;
        }
        long nowMs = clock.nowMs();
        long elapsedMs = clock.elapsedMs();
        return Math.max(
                0,
                Math.min(
                        Math.min(byDueTime.first(), nowMs + mostMs) - nowMs,
                        Math.min(byElapsedTime.first(), elapsedMs + mostMs) - elapsedMs));
    }
}
