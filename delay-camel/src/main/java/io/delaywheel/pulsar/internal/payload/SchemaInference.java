package io.delaywheel.pulsar.internal.payload;

import io.delaywheel.internal.Text;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Collection;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.schema.SchemaType;

/** Chooses the schema that a typed consumer of a class would name. */
public final class SchemaInference {

    private static final Map<Class<?>, Schema<?>> PRIMITIVES = Map.ofEntries(
            Map.entry(byte[].class, Schema.BYTES),
            Map.entry(String.class, Schema.STRING),
            Map.entry(Boolean.class, Schema.BOOL),
            Map.entry(Byte.class, Schema.INT8),
            Map.entry(Short.class, Schema.INT16),
            Map.entry(Integer.class, Schema.INT32),
            Map.entry(Long.class, Schema.INT64),
            Map.entry(Float.class, Schema.FLOAT),
            Map.entry(Double.class, Schema.DOUBLE),
            Map.entry(Date.class, Schema.DATE),
            Map.entry(java.sql.Time.class, Schema.TIME),
            Map.entry(java.sql.Timestamp.class, Schema.TIMESTAMP),
            Map.entry(Instant.class, Schema.INSTANT),
            Map.entry(LocalDate.class, Schema.LOCAL_DATE),
            Map.entry(LocalTime.class, Schema.LOCAL_TIME),
            Map.entry(LocalDateTime.class, Schema.LOCAL_DATE_TIME));

    private static final String PROTOBUF_MESSAGE = "com.google.protobuf.Message";
    private static final String AVRO_RECORD = "org.apache.avro.specific.SpecificRecord";

    /** Records whose schema is in the instance, not in the class. */
    private static final List<String> GENERIC_RECORDS =
            List.of("org.apache.pulsar.client.api.schema.GenericRecord", "com.google.protobuf.DynamicMessage");

    /** They hold a value, or will, and their getters do not give it. */
    private static final List<String> HOLDERS = List.of(
            KotlinResults.BOX,
            KotlinResults.FAILURE,
            "arrow.core.Either",
            "arrow.core.Option",
            "com.google.common.base.Optional",
            "io.vavr.control.Either",
            "io.vavr.control.Option",
            "io.vavr.control.Try",
            "java.util.concurrent.CompletionStage",
            "java.util.concurrent.Flow$Publisher",
            "java.util.concurrent.Future",
            "java.util.Optional",
            "java.util.stream.BaseStream",
            "kotlin.sequences.Sequence",
            "kotlinx.coroutines.flow.Flow",
            "org.reactivestreams.Publisher");

    private final Function<Class<?>, Schema<?>> json;

    /** @param json gives the JSON schema of a class */
    public SchemaInference(Function<Class<?>, Schema<?>> json) {
        this.json = json;
    }

    public Schema<?> infer(Class<?> type) {
        Schema<?> primitive = PRIMITIVES.get(type);
        if (primitive != null) {
            return primitive;
        }
        if (OptionalTypes.is(type, PROTOBUF_MESSAGE)) {
            return of(type, SchemaType.PROTOBUF);
        }
        return of(type, OptionalTypes.is(type, AVRO_RECORD) ? SchemaType.AVRO : SchemaType.JSON);
    }

    public Schema<?> of(Class<?> type, SchemaType kind) {
        return switch (kind) {
            case JSON, AVRO, PROTOBUF, PROTOBUF_NATIVE -> struct(type, kind);
            default ->
                PRIMITIVES.values().stream()
                        .filter(schema -> schema.getSchemaInfo().getType() == kind)
                        .findAny()
                        .orElseThrow(() -> new IllegalArgumentException("A schema of type " + kind
                                + " cannot be derived from " + type.getTypeName() + ". Give the Schema itself."));
        };
    }

    private Schema<?> struct(Class<?> type, SchemaType kind) {
        if (JsonTrees.isTree(type)) {
            throw new IllegalArgumentException("A " + type.getTypeName() + " does not say which schema its JSON has."
                    + " Name the class that consumers read as schemaClass, or send its toString() as text.");
        }
        if (OptionalTypes.isAny(type, HOLDERS)) {
            throw new IllegalArgumentException("A " + type.getTypeName()
                    + " only holds a value or a failure, and is no payload itself. Take the value out, and send that.");
        }
        if (!hasFields(type)) {
            throw new IllegalArgumentException("Pulsar has no " + kind + " schema for a " + type.getTypeName()
                    + ". Wrap the value in a record or class of your own, send it as a String or byte[],"
                    + " or give its Schema.");
        }
        try {
            return switch (kind) {
                case JSON -> json.apply(type);
                case AVRO -> avro(type);
                default -> protobuf(type, kind);
            };
        } catch (RuntimeException | ReflectiveOperationException e) {
            throw new IllegalArgumentException(
                    "Pulsar cannot derive a " + kind + " schema from " + type.getTypeName() + " (" + Text.reason(e)
                            + "). Change the class, or give its Schema.",
                    e);
        }
    }

    private static Schema<?> avro(Class<?> type) {
        Schema<?> schema = Schema.AVRO(type);
        if (JsonTrees.isFieldOf(schema.getSchemaInfo())) {
            throw new IllegalArgumentException("the content of a JsonNode field would be lost");
        }
        return schema;
    }

    /** By reflection, because the factories' signatures name Protobuf, which most applications do not have. */
    private static Schema<?> protobuf(Class<?> type, SchemaType kind) throws ReflectiveOperationException {
        if (!OptionalTypes.is(type, PROTOBUF_MESSAGE)) {
            throw new IllegalArgumentException("it is not a generated Protobuf message");
        }
        return (Schema<?>) Schema.class.getMethod(kind.name(), Class.class).invoke(null, type);
    }

    private static boolean hasFields(Class<?> type) {
        return !type.isArray()
                && !type.isSynthetic()
                && !type.getName().startsWith("java.")
                && Stream.of(Enum.class, Map.class, Collection.class).noneMatch(c -> c.isAssignableFrom(type))
                && !OptionalTypes.isAny(type, GENERIC_RECORDS);
    }
}
