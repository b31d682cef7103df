package io.delaywheel;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Lists series and steers one by its name. Calls follow the transaction rules of {@link Scheduler}, which is where a series
 * is sent, found, moved and cancelled.
 */
public interface SeriesOperations {

    /** Stops a series. Once this is committed, only occurrences that were attempted, or sent or moved by hand, can arrive. */
    SeriesOutcome pause(String name);

    /** Undoes {@link #pause}. The times that have passed meanwhile are treated as {@link Repeat#ifMissed()} says. */
    SeriesOutcome resume(String name);

    /** Leaves out the next occurrence. Each call leaves out one more. */
    SeriesOutcome skipNext(String name);

    /**
     * Sends one more occurrence now, with the number 0, even while the series is paused. Its times stay as they are.
     *
     * @return nothing if no series has the name
     * @throws IllegalStateException if 32 of its occurrences are still waiting
     */
    Optional<Receipt> sendNow(String name);

    /**
     * Lists series in the order in which they were first sent.
     *
     * @param cursor {@link Page#next()} of the page before, or null for the first
     */
    Page list(@Nullable String cursor, int size);

    /** The series that are furthest {@link StoredSeries#behind() behind}. */
    List<StoredMessage> listBehind(int size);
}
