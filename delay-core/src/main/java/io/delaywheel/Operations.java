package io.delaywheel;

import org.jspecify.annotations.Nullable;

/**
 * An operator's queries and writes. Queries are bounded. Writes follow the transaction rules of {@link Scheduler} and
 * hold for every instance on the database.
 *
 * <p>{@link Destination#of(String)} puts a short name in {@code public/default}. An application with another default
 * namespace gets its destinations from {@code DelayTemplate.destination}.
 */
public interface Operations {

    /** Stops releases to a destination, within one poll interval of the commit. Its messages stay cancellable. */
    void pause(Destination to);

    /** Undoes {@link #pause}. Overdue messages then leave in due order per key, at the destination's rate. */
    void resume(Destination to);

    /**
     * Releases at most this many messages a second to a destination, over all instances together.
     *
     * @throws IllegalArgumentException if the rate is not between one a day and ten million a second
     */
    void limitRate(Destination to, double perSecond);

    /** Undoes {@link #limitRate}. */
    void removeRateLimit(Destination to);

    /** Whether a destination is paused, and its rate. */
    Flow flow(Destination to);

    /**
     * Lists parked messages.
     *
     * @param to the destination, or null for all
     * @param cursor {@link Page#next()} of the page before, or null for the first
     */
    Page listParked(@Nullable Destination to, @Nullable String cursor, int size);

    /** Sends a parked message again, now and under the same id. */
    ParkedCount retryParked(DelayId id, Overtaken overtaken);

    /** Sends the parked messages of a destination again. Outside a transaction it commits in batches. */
    ParkedCount retryParked(Destination to, Overtaken overtaken);

    /** Deletes a parked message. It does nothing to a message in another state. */
    ParkedCount discardParked(DelayId id);

    /** Deletes the parked messages of a destination. Outside a transaction it commits in batches. */
    ParkedCount discardParked(Destination to);

    /** What a retry does with keyed messages, which later messages of their key may have overtaken. */
    enum Overtaken {
        /** Leaves them parked. */
        SKIP_KEYED,
        /** Sends them, although an old value may then follow a newer one. */
        SEND_OUT_OF_ORDER
    }

    /**
     * The answer to a retry or discard. Both counts are zero where nothing was parked.
     *
     * @param changed how many were retried or discarded
     * @param skippedKeyed how many stay parked because of {@link Overtaken#SKIP_KEYED}
     */
    record ParkedCount(long changed, long skippedKeyed) {}

    /**
     * How messages are released to a destination.
     *
     * @param perSecond the rate limit, or null for none
     */
    record Flow(boolean paused, @Nullable Double perSecond) {
        /** Not paused and not limited. */
        public static final Flow FREE = new Flow(false, null);
    }
}
