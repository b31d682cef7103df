package io.delaywheel.camel.internal.draft;

import static java.util.Objects.requireNonNull;

import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.Due;
import io.delaywheel.Repeat;
import io.delaywheel.pulsar.payload.Encoded;
import io.delaywheel.pulsar.payload.PayloadEncoder;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.schema.SchemaType;
import org.jspecify.annotations.Nullable;

/**
 * A message while it is being filled in, by the annotation, the builder, the Camel endpoint or Spring Integration. It is
 * not thread-safe. Bad input throws {@link IllegalArgumentException}.
 *
 * <pre>{@code
 * new MessageDraft(errors).to(orders).set(DraftField.DELAY, "30m").set(DraftField.KEY, 42).build(order, encoder);
 * }</pre>
 */
public final class MessageDraft {

    private final DraftErrors errors;

    /** A field with a null value was given as none, which keeps a default out. */
    private final Map<DraftField<?>, @Nullable Object> values = new LinkedHashMap<>();

    private @Nullable Destination to;
    private @Nullable Schema<?> schema;
    private @Nullable Class<?> schemaClass;
    private SchemaType schemaType = SchemaType.NONE;

    public MessageDraft(DraftErrors errors) {
        this.errors = errors;
    }

    public MessageDraft to(Destination to) {
        this.to = to;
        return this;
    }

    public Optional<Destination> destination() {
        return Optional.ofNullable(to);
    }

    /** Sets a field from what a user gave, as {@link DraftField#read} converts it. */
    public <T> MessageDraft set(DraftField<T> field, @Nullable Object given) {
        return put(field, field.read(given));
    }

    /** Sets a field to a value that needs no converting, or with null to none. A second kind of due time is refused. */
    public <T> MessageDraft put(DraftField<T> field, @Nullable T value) {
        if (field.isTiming()) {
            requireNonNull(value, field.name());
            Set<DraftField<?>> given = new HashSet<>(values.keySet());
            given.add(field);
            DraftRules.refuseClashes(given, errors);
        }
        values.put(field, value);
        return this;
    }

    /** Takes the destination and each field that it has not been given from another draft. Its own due time wins. */
    public MessageDraft orElse(MessageDraft defaults) {
        if (to == null) {
            to = defaults.to;
        }
        Set<DraftField<?>> own = Set.copyOf(values.keySet());
        defaults.values.forEach((field, value) -> {
            if (!own.contains(field) && !DraftRules.keepsOut(own, field)) {
                values.put(field, value);
            }
        });
        return this;
    }

    /** The schema to write with, in place of a derived one. */
    public MessageDraft schema(@Nullable Schema<?> schema) {
        this.schema = schema;
        return this;
    }

    /** Derives a schema of this kind, in place of one that was given before. */
    public MessageDraft schemaType(SchemaType schemaType) {
        this.schema = null;
        this.schemaType = schemaType;
        return this;
    }

    /** Derives the schema from this class, or with null from the payload's, in place of one that was given before. */
    public MessageDraft schemaClass(@Nullable Class<?> schemaClass) {
        this.schema = null;
        this.schemaClass = schemaClass;
        return this;
    }

    /** The due time alone, which is all that a reschedule needs. */
    public Due due() {
        DraftRules.requireDueTime(values.keySet(), errors);
        return Timing.due(this);
    }

    /** Writes a payload with the schema that was chosen. */
    public Encoded encode(@Nullable Object payload, PayloadEncoder encoder) {
        return schema != null ? encoder.encode(payload, schema) : encoder.encode(payload, schemaClass, schemaType);
    }

    /** Checks the draft and makes its message. A null payload deletes the key. */
    public DelayedMessage build(@Nullable Object payload, PayloadEncoder encoder) {
        if (to == null) {
            throw new IllegalArgumentException(errors.noDestination());
        }
        DraftRules.requireTiming(values.keySet(), errors);
        Repeat repeat = Timing.repeat(this);
        Due due = repeat == null ? Timing.due(this) : Due.after(Duration.ZERO);
        DelayedMessage.Builder message =
                encode(payload, encoder).toMessage(to, due, get(DraftField.KEY)).repeat(repeat);
        values.keySet().forEach(field -> write(field, message));
        return message.build();
    }

    private <T> void write(DraftField<T> field, DelayedMessage.Builder message) {
        T value = get(field);
        if (value != null) {
            field.write(message, value);
        }
    }

    @SuppressWarnings("unchecked") // put() takes only a value of the field's type
    <T> @Nullable T get(DraftField<T> field) {
        return (T) values.get(field);
    }
}
