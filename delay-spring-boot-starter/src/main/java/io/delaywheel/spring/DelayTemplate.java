package io.delaywheel.spring;

import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.Due;
import io.delaywheel.History;
import io.delaywheel.HistoryOffException;
import io.delaywheel.IfPending;
import io.delaywheel.Limits;
import io.delaywheel.MessageQuery;
import io.delaywheel.NameInUseException;
import io.delaywheel.Operations;
import io.delaywheel.Page;
import io.delaywheel.Payload;
import io.delaywheel.Receipt;
import io.delaywheel.RescheduleOutcome;
import io.delaywheel.Scheduler;
import io.delaywheel.StoredMessage;
import io.delaywheel.TagCancellation;
import io.delaywheel.camel.DelayGateway;
import io.delaywheel.camel.DestinationResolver;
import io.delaywheel.pulsar.internal.payload.ReceivedMessages;
import io.delaywheel.pulsar.payload.KeptOnRetry;
import io.delaywheel.pulsar.payload.PayloadEncoder;
import io.delaywheel.spring.internal.retry.RetryAttempt;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.schema.SchemaType;
import org.jspecify.annotations.Nullable;
import org.springframework.util.backoff.BackOff;

/**
 * Schedules, cancels and moves delayed messages. It is thread-safe and needs no running broker.
 *
 * <p>Every call runs on the caller's thread. In a transaction on the wheel's {@code DataSource} its effect exists if and
 * only if that transaction commits; outside one it is committed before the call returns. Bad input throws {@link
 * IllegalArgumentException} before anything is stored. {@link Scheduler} has the rest of the contract.
 */
public class DelayTemplate {

    private final DelayGateway gateway;
    private final PayloadEncoder encoder;
    private final DestinationResolver destinations;
    private final KeptOnRetry kept;

    public DelayTemplate(DelayGateway gateway, PayloadEncoder encoder, DestinationResolver destinations) {
        this(gateway, encoder, destinations, KeptOnRetry.TAG_AND_EXPIRY);
    }

    public DelayTemplate(
            DelayGateway gateway, PayloadEncoder encoder, DestinationResolver destinations, KeptOnRetry kept) {
        this.kept = kept;
        this.gateway = gateway;
        this.encoder = encoder;
        this.destinations = destinations;
    }

    /** Sends a payload to a topic after a delay. Its schema is inferred as {@link PayloadEncoder} describes. */
    public Receipt send(String to, Object payload, Duration delay) {
        return message(payload).to(to).delay(delay).send();
    }

    /** Sends a payload to a topic at a time. One in the past means now. */
    public Receipt send(String to, Object payload, Instant at) {
        return message(payload).to(to).at(at).send();
    }

    /**
     * Stores a message, which then leaves at least once and never before it is due.
     *
     * @throws NameInUseException as {@link IfPending#KEEP_IF_EQUAL} describes
     */
    public Receipt send(DelayedMessage message) {
        return gateway.schedule(message);
    }

    /**
     * Stores many messages with few statements: all of them, or none. Make each with {@link DelayedMessageBuilder#build}.
     *
     * @return a receipt for each message, in order
     */
    public List<Receipt> sendAll(List<DelayedMessage> messages) {
        return gateway.scheduleAll(messages);
    }

    /** Starts a message. A null payload deletes the message's key from a compacted topic. */
    public DelayedMessageBuilder message(@Nullable Object payload) {
        return new DelayedMessageBuilder(gateway, encoder, destinations, payload);
    }

    /** Deletes a pending message with its payload. Once {@link CancelOutcome#CANCELLED} is committed, nobody gets it. */
    public CancelOutcome cancel(DelayId id) {
        return gateway.cancel(id);
    }

    /** As {@link #cancel(DelayId)}, for the pending message of a name. Turn an id's text into {@link DelayId#of} first. */
    public CancelOutcome cancel(String name) {
        return gateway.cancel(name);
    }

    /** Deletes a message that intake took from a topic, by the id that its producer was given. */
    public CancelOutcome cancel(MessageId id) {
        return cancel(adopted(id));
    }

    /** Deletes every message of a tag with its payload, parked ones included, and erases the history of the tag. */
    public TagCancellation cancelTag(String tag) {
        return gateway.cancelTag(tag);
    }

    /** Moves a pending message earlier or later. It keeps its id. */
    public RescheduleOutcome reschedule(DelayId id, Due due) {
        return gateway.reschedule(id, due, null);
    }

    /** Moves the pending message of a name. It keeps its id. */
    public RescheduleOutcome reschedule(String name, Due due) {
        return gateway.reschedule(name, due, null);
    }

    /** Moves a message that intake took from a topic, by the id that its producer was given. */
    public RescheduleOutcome reschedule(MessageId id, Due due) {
        return reschedule(adopted(id), due);
    }

    /** Moves a pending message and gives it a new payload: a value, or the result of {@link #encode}. */
    public RescheduleOutcome reschedule(DelayId id, Due due, Object payload) {
        return gateway.reschedule(id, due, replacement(payload));
    }

    /** Moves the pending message of a name and gives it a new payload: a value, or the result of {@link #encode}. */
    public RescheduleOutcome reschedule(String name, Due due, Object payload) {
        return gateway.reschedule(name, due, replacement(payload));
    }

    /** Writes a value with a schema that would not be inferred, for a reschedule. */
    public <T> Payload encode(@Nullable T value, Schema<T> schema) {
        return encoder.encode(value, schema).payload();
    }

    /** The stored message of an id, in any state. */
    public Optional<StoredMessage> find(DelayId id) {
        return gateway.scheduler().find(id);
    }

    /** The pending message of a name; failing that, the latest attempted or parked one that had the name. */
    public Optional<StoredMessage> find(String name) {
        return gateway.scheduler().find(name);
    }

    /** The message that intake took from a topic, by the id that its producer was given. */
    public Optional<StoredMessage> find(MessageId id) {
        return find(adopted(id));
    }

    /**
     * Lists the messages of a tag in any state, in the order in which they were scheduled.
     *
     * @param cursor {@link Page#next()} of the page before, or null for the first
     */
    public Page listTag(String tag, @Nullable String cursor, int size) {
        return gateway.scheduler().listTag(tag, cursor, size);
    }

    /**
     * How the latest 1,000 messages of a name ended, newest first. A stored message has not ended; {@link #find} has it.
     *
     * @throws HistoryOffException unless {@code delay.history.retention} is set
     */
    public History history(String name) {
        return history(MessageQuery.ALL.withName(name), null, Limits.MAX_PAGE_SIZE);
    }

    /** As {@link #history(String)}, for the message of an id. */
    public History history(DelayId id) {
        return history(MessageQuery.ALL.withId(id), null, Limits.MAX_PAGE_SIZE);
    }

    /** As {@link #history(String)}, for a message that intake took from a topic, by the id that its producer was given. */
    public History history(MessageId id) {
        return history(adopted(id));
    }

    /** As {@link #history(String)}, for the messages of a tag. */
    public History historyOfTag(String tag) {
        return history(MessageQuery.ALL.withTag(tag), null, Limits.MAX_PAGE_SIZE);
    }

    /** One page of endings, as {@link Scheduler#history} describes. */
    public History history(MessageQuery query, @Nullable String cursor, int size) {
        return gateway.scheduler().history(query, cursor, size);
    }

    /**
     * Schedules a received message for its topic again, whole, after the back-off's next interval. It commits on a
     * connection of its own, so the listener's rollback does not undo it. Acknowledge the message afterwards.
     *
     * <p>The retry has the tag and the expiry that the message was sent with, as {@link KeptOnRetry} describes.
     *
     * <p>Every subscription of the topic gets the retry. To keep it from the others, give it a topic of its own.
     */
    public RetryResult retry(Message<?> message, BackOff backoff) {
        return retry(message, backoff, ReceivedMessages.destination(message));
    }

    /** As {@link #retry(Message, BackOff)}, to another topic. */
    public RetryResult retry(Message<?> message, BackOff backoff, String to) {
        return retry(message, backoff, destinations.resolve(to));
    }

    private RetryResult retry(Message<?> message, BackOff backoff, Destination to) {
        RetryAttempt retry = new RetryAttempt(message, kept);
        return new RetryResult(retry.attempts(), retry.next(to, backoff).map(gateway::scheduleIndependently));
    }

    /** The topic that a send to this name goes to, in the application's namespace, for {@link Operations}. */
    public Destination destination(String to) {
        return destinations.resolve(to);
    }

    /** Whether a call on this thread would now join a transaction. */
    public boolean joinsTransaction() {
        return gateway.scheduler().joinsTransaction();
    }

    private Payload replacement(@Nullable Object payload) {
        if (payload == null) {
            throw new IllegalArgumentException(
                    "The new payload is null. Leave it out to keep the stored one, or give Payload.delete().");
        }
        return encoder.encode(payload, SchemaType.NONE).payload();
    }

    private static DelayId adopted(MessageId id) {
        return DelayId.of(id.toString());
    }
}
