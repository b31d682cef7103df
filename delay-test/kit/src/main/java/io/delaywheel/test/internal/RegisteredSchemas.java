package io.delaywheel.test.internal;

import io.delaywheel.Destination;
import io.delaywheel.PayloadSchema;
import io.delaywheel.pulsar.internal.payload.PayloadSchemas;
import io.delaywheel.pulsar.internal.schema.SchemaCompatibility;
import io.delaywheel.pulsar.schema.SchemaCheckMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.pulsar.common.schema.SchemaInfo;
import org.jspecify.annotations.Nullable;

/** The schemas that a broker would have registered for each topic. Plain bytes fit any, as they do by default. */
final class RegisteredSchemas {
    private final SchemaCheckMode strategy;
    private final Map<Destination, List<SchemaInfo>> versions = new HashMap<>();
    private boolean enforced;

    RegisteredSchemas(SchemaCheckMode setting) {
        this.strategy = setting == SchemaCheckMode.OFF ? SchemaCheckMode.FULL : setting;
    }

    synchronized void reset(boolean enforce) {
        versions.clear();
        enforced = enforce;
    }

    /** Registers a schema, or tells why the topic refuses it. */
    synchronized Optional<String> refusal(Destination to, @Nullable PayloadSchema schema) {
        if (!enforced || schema == null) {
            return Optional.empty();
        }
        SchemaInfo next = PayloadSchemas.info(schema);
        List<SchemaInfo> known = versions.computeIfAbsent(to, topic -> new ArrayList<>());
        if (known.stream().anyMatch(version -> SchemaCompatibility.isSame(version, next))) {
            return Optional.empty();
        }
        Optional<String> conflict = known.isEmpty()
                ? Optional.empty()
                : SchemaCompatibility.conflict(known.get(known.size() - 1), next, strategy);
        if (conflict.isEmpty()) {
            known.add(next);
        }
        return conflict.map(cause -> "A broker would refuse " + SchemaCompatibility.describe(next) + ": " + cause
                + ". Send with one schemaClass, or to another topic.");
    }
}
