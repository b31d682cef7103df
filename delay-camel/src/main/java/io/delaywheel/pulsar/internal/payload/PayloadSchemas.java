package io.delaywheel.pulsar.internal.payload;

import static java.util.Objects.requireNonNullElse;

import io.delaywheel.PayloadSchema;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.pulsar.common.schema.SchemaInfo;
import org.apache.pulsar.common.schema.SchemaType;
import org.jspecify.annotations.Nullable;

/** Describes Pulsar's schemas as the plain data that the wheel stores. */
public final class PayloadSchemas {

    private PayloadSchemas() {}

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
