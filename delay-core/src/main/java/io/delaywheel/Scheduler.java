package io.delaywheel;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An application's writes to a wheel. It is thread-safe and needs no broker.
 *
 * <p>Every method runs on the caller's thread. In a Spring transaction on the wheel's {@code DataSource} its effect
 * exists if and only if that transaction commits. Outside one, the effect is committed whole before the call returns.
 * Bad input throws {@link IllegalArgumentException} before anything is stored. Database errors are Spring's {@code
 * DataAccessException}s; deadlocks and serialization failures are its retryable {@code ConcurrencyFailureException}s.
 */
public interface Scheduler {

    /**
     * Stores a message, which then leaves at least once and never before it is due.
     *
     * @throws NameInUseException as {@link IfPending#KEEP_IF_EQUAL} describes
     */
    Receipt schedule(DelayedMessage message);

    /**
     * Stores many messages with few statements. All are checked before any is stored, and a failure stores none.
     *
     * @return a receipt for each message, in order
     */
    List<Receipt> scheduleAll(List<DelayedMessage> messages);

    /** Deletes a pending message with its payload. It may wait for a concurrent transaction on that message. */
    CancelOutcome cancel(DelayId id);

    /** As {@link #cancel(DelayId)}, for the pending message of a name. */
    CancelOutcome cancel(String name);

    /** Deletes every message of a tag with its payload, in any state, and erases the history of the tag. */
    TagCancellation cancelTag(String tag);

    /**
     * Moves a pending message earlier or later. It keeps its id.
     *
     * @param payload the new payload, or null to keep the stored one
     */
    RescheduleOutcome reschedule(DelayId id, Due due, @Nullable Payload payload);

    /** As {@link #reschedule(DelayId, Due, Payload)}, for the pending message of a name. */
    RescheduleOutcome reschedule(String name, Due due, @Nullable Payload payload);

    /** The stored message of an id, in any state. */
    Optional<StoredMessage> find(DelayId id);

    /** The pending message of a name; failing that, the latest attempted or parked one that had the name. */
    Optional<StoredMessage> find(String name);

    /** The payload of a stored message. */
    Optional<Payload> payload(DelayId id);

    /**
     * Lists the messages of a tag in any state, in the order in which they were scheduled.
     *
     * @param cursor {@link Page#next()} of the page before, or null for the first
     */
    Page listTag(String tag, @Nullable String cursor, int size);

    /** Whether a call on this thread would now join a transaction. */
    boolean joinsTransaction();

    /** A view whose every call commits on a connection of its own, whatever transaction the caller is in. */
    Scheduler independent();

    /**
     * Finds how messages ended, newest first. In a transaction, its own cancels are among them.
     *
     * @param query it must have an id, a name or a tag. With more parts, a page can be short or empty and still have a next.
     * @param cursor {@link History#next()} of the page before, or null for the first
     * @throws HistoryOffException if the wheel keeps no history
     */
    default History history(MessageQuery query, @Nullable String cursor, int size) {
        throw new HistoryOffException();
    }
}
