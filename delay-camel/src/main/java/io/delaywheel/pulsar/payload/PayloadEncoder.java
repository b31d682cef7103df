package io.delaywheel.pulsar.payload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.delaywheel.Payload;
import io.delaywheel.PayloadSchema;
import io.delaywheel.pulsar.internal.payload.JsonTrees;
import io.delaywheel.pulsar.internal.payload.KotlinNames;
import io.delaywheel.pulsar.internal.payload.KotlinResults;
import io.delaywheel.pulsar.internal.payload.MappedJson;
import io.delaywheel.pulsar.internal.payload.PayloadSchemas;
import io.delaywheel.pulsar.internal.payload.Proxies;
import io.delaywheel.pulsar.internal.payload.SchemaInference;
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
import org.apache.pulsar.common.schema.SchemaInfo;
import org.apache.pulsar.common.schema.SchemaType;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.util.ClassUtils;

/**
 * Encodes values as Pulsar's own producer would. It is thread-safe, needs no broker, and derives each schema once.
 *
 * <p>Bytes go without a schema. Strings, numbers, booleans, dates and times get Pulsar's primitive schemas, generated
 * Protobuf and Avro classes their own, a {@link KeyValue} an inline pair, and any other class JSON. Null is a delete,
 * and a {@link Payload} is taken as it is. A framework's proxy counts as the object that it stands for.
 */
public final class PayloadEncoder {

    private final Function<Class<?>, @Nullable Schema<?>> mappings;
    private final SchemaInference inference;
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
        this(mappings, Schema::JSON);
    }

    private PayloadEncoder(Function<Class<?>, @Nullable Schema<?>> mappings, Function<Class<?>, Schema<?>> json) {
        this.mappings = mappings;
        this.inference = new SchemaInference(json);
    }

    /**
     * A copy whose JSON schemas use the application's mapper in place of Pulsar's. With Jackson 2 or 3 it is {@code
     * withJson(mapper::writeValueAsBytes, mapper::readValue)}.
     */
    public PayloadEncoder withJson(JsonWriter writer, JsonReader reader) {
        return withJsonSchemas(type -> new MappedJson<>(type, writer, reader).schema());
    }

    /** A copy that asks a function for the JSON schema of a class, in place of {@code Schema.JSON}. */
    public PayloadEncoder withJsonSchemas(Function<Class<?>, Schema<?>> json) {
        return new PayloadEncoder(mappings, json);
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
     * Encodes a value with the schema of a class that it belongs to, such as its sealed interface. A {@code byte[]} or
     * a JSON tree counts as already encoded.
     *
     * @param schemaClass the class that consumers name, or null for the value's own
     * @param kind the kind of schema, or {@link SchemaType#NONE} to infer it
     * @throws IllegalArgumentException if there is no such schema, or the value does not fit it
     */
    public Encoded encode(@Nullable Object value, @Nullable Class<?> schemaClass, SchemaType kind) {
        if (schemaClass == null) {
            return encode(value, kind);
        }
        Object plain = value == null ? null : plain(value);
        if (plain != null
                && !ClassUtils.isAssignableValue(schemaClass, plain)
                && !(plain instanceof byte[])
                && !JsonTrees.isTree(plain.getClass())) {
            throw new IllegalArgumentException(
                    "The payload is a " + plain.getClass().getTypeName() + ", which is no " + schemaClass.getTypeName()
                            + ". Give one of its supertypes as schemaClass.");
        }
        return encode(plain, schemaFor(schemaClass, kind));
    }

    /**
     * Encodes a value with a given schema. A {@code byte[]} counts as already encoded, and is only validated. So does a
     * JSON tree, for a JSON schema.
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

    /** As {@link #schemaFor(Class, SchemaType)}, with the kind inferred. */
    @SuppressWarnings("unchecked") // it is derived from that class
    public <T> Schema<T> schemaFor(Class<T> type) {
        return (Schema<T>) schemaFor(type, SchemaType.NONE);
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
        Class<?> type = ClassUtils.resolvePrimitiveIfNecessary(Proxies.userClass(choice.type()));
        Schema<?> mapped = mappings.apply(type);
        if (choice.kind() == SchemaType.NONE) {
            return mapped != null ? mapped : inference.infer(type);
        }
        SchemaInfo info = mapped == null ? null : mapped.getSchemaInfo();
        return mapped != null && info != null && info.getType() == choice.kind()
                ? mapped
                : inference.of(type, choice.kind());
    }

    private static Object plain(Object value) {
        if (value instanceof ByteBuffer buffer) {
            byte[] bytes = new byte[buffer.remaining()];
            buffer.duplicate().get(bytes);
            return bytes;
        }
        if (value instanceof KeyValue<?, ?> pair) {
            return new KeyValue<>(unwrapped(pair.getKey()), unwrapped(pair.getValue()));
        }
        return value instanceof CharSequence text ? text.toString() : Proxies.unwrap(value);
    }

    private static @Nullable Object unwrapped(@Nullable Object part) {
        return part == null ? null : Proxies.unwrap(part);
    }

    private static byte @Nullable [] write(@Nullable Object value, Schema<?> schema) {
        if (value == null) {
            return null;
        }
        if (KotlinResults.isFailure(value)) {
            throw new IllegalArgumentException("The payload is a failed kotlin.Result. Send only a success's value.");
        }
        Object plain = plain(value);
        SchemaInfo info = schema.getSchemaInfo();
        SchemaType kind = info == null ? SchemaType.BYTES : info.getType();
        if (kind == SchemaType.JSON && JsonTrees.isTree(plain.getClass())) {
            return apply(schema, plain.toString().getBytes(UTF_8), value);
        }
        byte[] bytes = apply(schema, plain, value);
        if ((kind == SchemaType.JSON || kind == SchemaType.KEY_VALUE) && bytes != null && JsonTrees.isLostIn(bytes)) {
            throw new IllegalArgumentException("This " + value.getClass().getTypeName() + " holds a JsonNode, whose"
                    + " content Pulsar's own mapper loses. Give the encoder your ObjectMapper, or use a Map or text.");
        }
        if (kind == SchemaType.JSON && bytes != null) {
            KotlinNames.warnOfMangled(bytes, plain.getClass());
        }
        return bytes;
    }

    @SuppressWarnings("unchecked") // a value of another type fails in encode
    private static byte @Nullable [] apply(Schema<?> schema, Object plain, Object given) {
        try {
            if (plain instanceof byte[] bytes) {
                schema.validate(bytes);
                return bytes;
            }
            return ((Schema<Object>) schema).encode(plain);
        } catch (RuntimeException e) {
            // The cause's text may quote the payload, so only its kind is passed on.
            throw new IllegalArgumentException("This " + given.getClass().getTypeName() + " does not fit the "
                    + schema.getSchemaInfo().getType() + " schema ("
                    + NestedExceptionUtils.getMostSpecificCause(e).getClass().getSimpleName()
                    + "). Change the value, or give another schema.");
        }
    }
}
