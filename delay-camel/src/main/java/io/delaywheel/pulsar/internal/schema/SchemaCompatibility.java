package io.delaywheel.pulsar.internal.schema;

import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.internal.payload.PayloadSchemas;
import io.delaywheel.pulsar.schema.SchemaCheckMode;
import java.util.Arrays;
import java.util.Optional;
import org.apache.pulsar.common.schema.KeyValue;
import org.apache.pulsar.common.schema.SchemaInfo;
import org.apache.pulsar.common.schema.SchemaType;

/** Compares two schemas by the broker's rules. */
public final class SchemaCompatibility {

    private SchemaCompatibility() {}

    /** Whether the broker takes two schemas for one version. */
    public static boolean isSame(SchemaInfo one, SchemaInfo other) {
        return one.getType() == other.getType()
                && (Arrays.equals(one.getSchema(), other.getSchema())
                        || (AvroDefinition.describes(one.getType())
                                && AvroDefinition.of(one).equals(AvroDefinition.of(other))));
    }

    /** Why a schema may not follow a topic's latest, if it may not. */
    public static Optional<String> conflict(SchemaInfo latest, SchemaInfo next, SchemaCheckMode mode) {
        if (latest.getType() != next.getType()) {
            return Optional.of("the topic has " + describe(latest));
        }
        if (next.getType() == SchemaType.KEY_VALUE) {
            KeyValue<SchemaInfo, SchemaInfo> had = PayloadSchemas.parts(latest);
            KeyValue<SchemaInfo, SchemaInfo> given = PayloadSchemas.parts(next);
            return conflict(had.getKey(), given.getKey(), mode)
                    .or(() -> conflict(had.getValue(), given.getValue(), mode));
        }
        if (!AvroDefinition.describes(next.getType())) {
            return Optional.empty();
        }
        boolean backward = AvroDefinition.of(next).canRead(AvroDefinition.of(latest));
        boolean forward = AvroDefinition.of(latest).canRead(AvroDefinition.of(next));
        if ((backward || mode == SchemaCheckMode.FORWARD) && (forward || mode == SchemaCheckMode.BACKWARD)) {
            return Optional.empty();
        }
        String had = "the topic has " + describe(latest) + ", and a field ";
        if (!backward && !forward) {
            return Optional.of(had + "differs from it");
        }
        return Optional.of(had
                + (backward
                        ? "with no default was removed, or a type widened"
                        : "with no default was added, or a type narrowed")
                + ", which the strategy " + mode + " forbids (if your topics use " + (backward ? "BACKWARD" : "FORWARD")
                + ", set the schema check to that)");
    }

    public static String describe(SchemaInfo info) {
        String kind = "the " + info.getType() + " schema";
        return AvroDefinition.describes(info.getType())
                ? kind + " of " + Text.quote(AvroDefinition.of(info).name())
                : kind;
    }
}
