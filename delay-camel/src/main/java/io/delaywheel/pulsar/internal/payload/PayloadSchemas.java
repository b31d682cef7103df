package io.delaywheel.pulsar.internal.payload;

import static java.util.Objects.requireNonNullElse;

import io.delaywheel.PayloadSchema;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.pulsar.common.schema.KeyValue;
import org.apache.pulsar.common.schema.SchemaInfo;
import org.apache.pulsar.common.schema.SchemaType;
import org.jspecify.annotations.Nullable;

/** Describes Pulsar's schemas as the plain data that the wheel stores. */
public final class PayloadSchemas {

    private PayloadSchemas() {}

    /** Pulsar's form of a stored schema. */
    public static SchemaInfo info(PayloadSchema schema) {
        return SchemaInfo.builder()
                .type(SchemaType.valueOf(schema.type()))
                .name(schema.name())
                .schema(schema.definition())
                .properties(schema.properties())
                .build();
    }

    /** The types and definitions of the two halves of a {@code KEY_VALUE} schema. */
    public static KeyValue<SchemaInfo, SchemaInfo> parts(SchemaInfo pair) {
        return KeyValue.decode(
                pair.getSchema(), (key, value) -> new KeyValue<>(part(pair, "key", key), part(pair, "value", value)));
    }

    private static SchemaInfo part(SchemaInfo pair, String half, byte @Nullable [] definition) {
        Map<String, String> properties = pair.getProperties();
        return SchemaInfo.builder()
                .name(properties.getOrDefault(half + ".schema.name", ""))
                .type(SchemaType.valueOf(properties.getOrDefault(half + ".schema.type", "BYTES")))
                .schema(requireNonNullElse(definition, new byte[0]))
                .build();
    }

    /**
     * The stored form of a schema.
     *
     * @return null if the schema stands for plain bytes
     * @throws IllegalArgumentException if it is a placeholder, such as {@code AUTO_CONSUME}, and describes no data
     */
    public static @Nullable PayloadSchema of(@Nullable SchemaInfo info) {
        if (info == null || info.getType() == SchemaType.BYTES || info.getType() == SchemaType.NONE) {
            return null;
        }
        // EXTERNAL is compared by name, since older clients lack it.
        if (info.getType().getValue() < 0 || info.getType().name().equals("EXTERNAL")) {
            throw new IllegalArgumentException("A schema of type " + info.getType()
                    + " cannot be stored with a message. Give the schema that the value is written with.");
        }
        Map<String, String> properties = new HashMap<>(requireNonNullElse(info.getProperties(), Map.of()));
        properties.values().removeIf(Objects::isNull);
        return new PayloadSchema(
                info.getType().name(),
                requireNonNullElse(info.getName(), ""),
                requireNonNullElse(info.getSchema(), new byte[0]),
                properties);
    }
}
