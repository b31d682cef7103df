package io.delaywheel.pulsar.payload;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.delaywheel.Payload;
import io.delaywheel.PayloadSchema;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.schema.KeyValueSchema;
import org.apache.pulsar.common.schema.KeyValue;
import org.apache.pulsar.common.schema.KeyValueEncodingType;
import org.apache.pulsar.common.schema.SchemaType;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.util.ClassUtils;

/**
 * Encodes values as Pulsar's own producer would. It is thread-safe, needs no broker, and derives each schema once.
 *
 * <p>Bytes go without a schema. Strings, numbers, booleans, dates and times get Pulsar's primitive schemas, generated
 * Protobuf and Avro classes their own, a {@link KeyValue} an inline pair, and any other class JSON. Null is a delete,
 * and a {@link Payload} is taken as it is.
 */
public final class PayloadEncoder {

    private final Function<Class<?>, @Nullable Schema<?>> mappings;
    private final Map<Choice, Schema<?>> schemas = new ConcurrentHashMap<>();
    private final Map<List<Schema<?>>, Schema<?>> pairs = new ConcurrentHashMap<>();
    private final Cache<Schema<?>, Optional<PayloadSchema>> stored =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

    private record Choice(Class<?> type, SchemaType kind) {}

    /** An encoder that infers every schema. */
    public PayloadEncoder() {
        this(type -> null);
    }

    /** @param mappings the schema of a class, or null to infer it; asked once for each class */
    public PayloadEncoder(Function<Class<?>, @Nullable Schema<?>> mappings) {
        this.mappings = mappings;
    }

    /**
     * Encodes a value with a schema derived from its class.
     *
     * @param kind the kind of schema, or {@link SchemaType#NONE} to infer it
     * @throws IllegalArgumentException if there is no such schema, or the value does not fit it
     */
    public Encoded encode(@Nullable Object value, SchemaType kind) {
        if (value == null) {
            return Encoded.of(Payload.delete());
        }
        if (value instanceof Payload payload && kind == SchemaType.NONE) {
            return Encoded.of(payload);
        }
        Object plain = plain(value);
        return encode(plain, schemaOf(plain, kind));
    }

    /**
     * Encodes a value with a given schema. A {@code byte[]} counts as already encoded, and is only validated.
     *
     * @throws IllegalArgumentException if the value does not fit the schema
     */
    public Encoded encode(@Nullable Object value, Schema<?> schema) {
        PayloadSchema description = describe(schema);
        if (schema instanceof KeyValueSchema<?, ?> pair
                && pair.getKeyValueEncodingType() == KeyValueEncodingType.SEPARATED) {
            if (value instanceof KeyValue<?, ?> both) {
                Payload payload = new Payload(write(both.getValue(), pair.getValueSchema()), description);
                return Encoded.separated(payload, write(both.getKey(), pair.getKeySchema()));
            }
            return Encoded.of(new Payload(write(value, pair.getValueSchema()), description));
        }
        return Encoded.of(new Payload(write(value, schema), description));
    }

    /**
     * The schema that values of a class are written with.
     *
     * @param kind the kind of schema, or {@link SchemaType#NONE} to infer it
     * @throws IllegalArgumentException if there is no such schema
     */
    public Schema<?> schemaFor(Class<?> type, SchemaType kind) {
        return schemas.computeIfAbsent(new Choice(type, kind), this::derive);
    }

    private @Nullable PayloadSchema describe(Schema<?> schema) {
        return requireNonNull(stored.get(schema, key -> Optional.ofNullable(PayloadSchemas.of(key.getSchemaInfo()))))
                .orElse(null);
    }

    private Schema<?> schemaOf(@Nullable Object value, SchemaType kind) {
        if (value == null) {
            throw new IllegalArgumentException("The schema of a KeyValue with a null part cannot be inferred."
                    + " Give it, as Schema.KeyValue(keySchema, valueSchema).");
        }
        if (value instanceof KeyValue<?, ?> pair && (kind == SchemaType.NONE || kind == SchemaType.KEY_VALUE)) {
            return pairs.computeIfAbsent(
                    List.of(schemaOf(pair.getKey(), SchemaType.NONE), schemaOf(pair.getValue(), SchemaType.NONE)),
                    parts -> Schema.KeyValue(parts.get(0), parts.get(1)));
        }
        return schemaFor(value.getClass(), kind);
    }

    private Schema<?> derive(Choice choice) {
        Class<?> type = ClassUtils.getUserClass(choice.type());
        if (choice.kind() != SchemaType.NONE) {
            return SchemaInference.of(type, choice.kind());
        }
        Schema<?> mapped = mappings.apply(type);
        return mapped != null ? mapped : SchemaInference.infer(type);
    }

    private static Object plain(Object value) {
        if (value instanceof ByteBuffer buffer) {
            byte[] bytes = new byte[buffer.remaining()];
            buffer.duplicate().get(bytes);
            return bytes;
        }
        return value instanceof CharSequence text ? text.toString() : value;
    }

    @SuppressWarnings("unchecked") // a value of another type fails in encode
    private static byte @Nullable [] write(@Nullable Object value, Schema<?> schema) {
        if (value == null) {
            return null;
        }
        Object plain = plain(value);
        try {
            if (plain instanceof byte[] bytes) {
                schema.validate(bytes);
                return bytes;
            }
            return ((Schema<Object>) schema).encode(plain);
        } catch (RuntimeException e) {
            // The cause's text may quote the payload, so only its kind is passed on.
            throw new IllegalArgumentException("This " + value.getClass().getTypeName() + " does not fit the "
                    + schema.getSchemaInfo().getType() + " schema ("
                    + NestedExceptionUtils.getMostSpecificCause(e).getClass().getSimpleName()
                    + "). Change the value, or give another schema.");
        }
    }
}
