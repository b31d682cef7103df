package io.delaywheel.pulsar.internal.schema;

import io.delaywheel.PayloadSchema;
import io.delaywheel.pulsar.internal.payload.PayloadSchemas;
import io.delaywheel.pulsar.schema.SchemaCheckMode;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.pulsar.common.schema.SchemaInfo;
import org.jspecify.annotations.Nullable;

/**
 * What a topic would now do with a message of one schema.
 *
 * @param lasting whether it holds whichever schemas the topic gets next
 * @param refusal the cause and the fix, or null if the topic would take the message
 */
record SchemaVerdict(boolean lasting, @Nullable String refusal) {

    private static final SchemaVerdict TAKEN = new SchemaVerdict(true, null);
    private static final SchemaVerdict TAKEN_FOR_NOW = new SchemaVerdict(false, null);

    /** @param schema null for plain bytes */
    static SchemaVerdict of(TopicSchemas topic, @Nullable PayloadSchema schema, SchemaCheckMode mode)
            throws InterruptedException, ExecutionException, TimeoutException {
        SchemaInfo latest = topic.latest().orElse(null);
        if (latest == null) {
            return TAKEN_FOR_NOW;
        }
        if (schema == null) {
            return topic.refusesPlainBytes()
                    ? refused("plain bytes", "the topic enforces " + SchemaCompatibility.describe(latest))
                    : TAKEN;
        }
        SchemaInfo next = PayloadSchemas.info(schema);
        if (SchemaCompatibility.isSame(latest, next)) {
            return TAKEN;
        }
        Optional<String> conflict = SchemaCompatibility.conflict(latest, next, mode);
        if (conflict.isEmpty()) {
            return TAKEN_FOR_NOW;
        }
        return topic.hasEarlier(next, latest) || topic.takesAnySchema(latest)
                ? TAKEN
                : refused(SchemaCompatibility.describe(next), conflict.get());
    }

    private static SchemaVerdict refused(String sent, String cause) {
        return new SchemaVerdict(
                false,
                "Messages sent with " + sent + " will be parked when they are due: " + cause + ". Send them with"
                        + " the topic's schema (see schemaClass), or change the topic's schema or strategy.");
    }
}
