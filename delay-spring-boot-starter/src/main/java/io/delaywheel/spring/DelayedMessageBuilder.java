package io.delaywheel.spring;

import static java.util.Objects.requireNonNull;

import io.delaywheel.DelayedMessage;
import io.delaywheel.IfPending;
import io.delaywheel.Receipt;
import io.delaywheel.Repeat;
import io.delaywheel.camel.DelayGateway;
import io.delaywheel.camel.DestinationResolver;
import io.delaywheel.camel.internal.draft.DraftErrors;
import io.delaywheel.camel.internal.draft.DraftField;
import io.delaywheel.camel.internal.draft.MessageDraft;
import io.delaywheel.pulsar.payload.PayloadEncoder;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.TemporalAccessor;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.schema.SchemaType;
import org.jspecify.annotations.Nullable;

/**
 * Collects one message, from {@link DelayTemplate#message}. It needs {@link #to} and one of {@link #delay}, {@link
 * #at} and {@link #repeat}. It is not thread-safe. Bad input throws {@link IllegalArgumentException} before anything is stored.
 */
public final class DelayedMessageBuilder {

    private static final DraftErrors ERRORS = new DraftErrors(
            "The message has no destination. Call to(topic).",
            "The message has no due time. Call delay(duration) or at(time), or repeat(rule) for a series.",
            "Both delay and at are given. Give one of them.");

    private final DelayGateway gateway;
    private final PayloadEncoder encoder;
    private final DestinationResolver destinations;
    private final @Nullable Object payload;
    private final Map<String, String> properties = new LinkedHashMap<>();
    private final MessageDraft draft = new MessageDraft(ERRORS);

    DelayedMessageBuilder(
            DelayGateway gateway, PayloadEncoder encoder, DestinationResolver destinations, @Nullable Object payload) {
        this.gateway = gateway;
        this.encoder = encoder;
        this.destinations = destinations;
        this.payload = payload;
    }

    /** The topic: a short or full name. It may be left out where Spring Pulsar maps the payload's class to one. */
    public DelayedMessageBuilder to(String to) {
        draft.to(destinations.resolve(to));
        return this;
    }

    /** The delay, from zero to 100 years, counted from the send on the database's clock. */
    public DelayedMessageBuilder delay(Duration delay) {
        draft.set(DraftField.DELAY, delay);
        return this;
    }

    /** The due time: an {@code Instant}, {@code OffsetDateTime} or {@code ZonedDateTime}. A past one means now. */
    public DelayedMessageBuilder at(TemporalAccessor at) {
        draft.set(DraftField.AT, at);
        return this;
    }

    /** Makes it a series, in place of a delay or a time. It needs a {@link #name}. */
    public DelayedMessageBuilder repeat(Repeat repeat) {
        draft.set(DraftField.REPEAT, repeat);
        return this;
    }

    /**
     * Moves the due time later by a share of this window, so that messages for one time do not leave at once. The share
     * follows from the key, or else from the name, and is random where there is neither.
     */
    public DelayedMessageBuilder spread(Duration window) {
        draft.set(DraftField.SPREAD, window);
        return this;
    }

    /** Pulsar's message key. Messages of one destination and key arrive in due order. */
    public DelayedMessageBuilder key(@Nullable String key) {
        draft.put(DraftField.KEY, key);
        return this;
    }

    /** A binary message key. */
    public DelayedMessageBuilder keyBytes(byte[] key) {
        draft.put(DraftField.KEY, key);
        return this;
    }

    /** Pulsar's ordering key, which Key_Shared subscriptions prefer to the key. */
    public DelayedMessageBuilder orderingKey(byte[] orderingKey) {
        draft.put(DraftField.ORDERING_KEY, orderingKey);
        return this;
    }

    /** Pulsar's event time. */
    public DelayedMessageBuilder eventTime(Instant eventTime) {
        draft.put(DraftField.EVENT_TIME, eventTime);
        return this;
    }

    /** Adds a property. */
    public DelayedMessageBuilder property(String name, String value) {
        properties.put(name, value);
        return this;
    }

    /** Adds properties. */
    public DelayedMessageBuilder properties(Map<String, String> properties) {
        this.properties.putAll(properties);
        return this;
    }

    /** The caller's own handle, unique among pending messages. */
    public DelayedMessageBuilder name(String name) {
        draft.set(DraftField.NAME, name);
        return this;
    }

    /** The caller's label for a group of messages. */
    public DelayedMessageBuilder tag(String tag) {
        draft.set(DraftField.TAG, tag);
        return this;
    }

    /** What to do when a pending message already has the name. */
    public DelayedMessageBuilder ifPending(IfPending ifPending) {
        draft.put(DraftField.IF_PENDING, requireNonNull(ifPending, "ifPending"));
        return this;
    }

    /**
     * With {@link IfPending#REPLACE}, the latest due time, counted from the first send under the name. It ends a
     * debounce that would otherwise be put off for ever.
     */
    public DelayedMessageBuilder longestWait(Duration longestWait) {
        draft.put(DraftField.LONGEST_WAIT, longestWait);
        return this;
    }

    /** How late the message may leave before it is dropped instead. */
    public DelayedMessageBuilder expires(Duration expires) {
        draft.put(DraftField.EXPIRES, expires);
        return this;
    }

    /** The schema to write with, in place of the inferred one. A {@code byte[]} payload counts as already written. */
    public DelayedMessageBuilder schema(Schema<?> schema) {
        draft.schema(schema);
        return this;
    }

    /** The kind of schema to derive from the payload's class, such as {@code AVRO}. */
    public DelayedMessageBuilder schemaType(SchemaType schemaType) {
        draft.schemaType(schemaType);
        return this;
    }

    /** The class to derive the schema from, in place of the payload's own: the supertype that consumers name. */
    public DelayedMessageBuilder schemaClass(Class<?> schemaClass) {
        draft.schemaClass(schemaClass);
        return this;
    }

    /** Checks and encodes the message without storing it, for {@link DelayTemplate#sendAll}. */
    public DelayedMessage build() {
        if (draft.destination().isEmpty()) {
            destinations.mappedTo(payload).ifPresent(draft::to);
        }
        return draft.put(DraftField.PROPERTIES, properties).build(payload, encoder);
    }

    /** Stores the message, as {@link DelayTemplate#send(DelayedMessage)} does. */
    public Receipt send() {
        return gateway.schedule(build());
    }
}
