package io.delaywheel.pulsar.internal.publish;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.delaywheel.PayloadSchema;
import io.delaywheel.internal.Schemas;
import io.delaywheel.pulsar.internal.payload.PayloadSchemas;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.schema.KeyValue;
import org.apache.pulsar.common.schema.SchemaInfo;
import org.apache.pulsar.common.schema.SchemaType;
import org.jspecify.annotations.Nullable;

/**
 * Sends bytes that are already encoded under the schema that they were encoded with. Pulsar's {@code
 * AUTO_PRODUCE_BYTES} does the same, but decodes every payload again to check it.
 */
final class StoredSchema implements Schema<byte[]> {

    private static final LoadingCache<PayloadSchema, StoredSchema> KNOWN =
            Caffeine.newBuilder().maximumSize(1_000).executor(Runnable::run).build(StoredSchema::new);

    private final SchemaInfo info;

    private StoredSchema(PayloadSchema schema) {
        Schemas.check(schema);
        this.info = PayloadSchemas.info(schema);
        checkParts(info);
    }

    /**
     * Finds the faults that would not come back as a refusal of the schema. The client prints a schema to report its
     * refusal, and leaves the send hanging if the definition is not JSON.
     */
    private static void checkParts(SchemaInfo info) {
        if (info.getType() == SchemaType.KEY_VALUE) {
            KeyValue<SchemaInfo, SchemaInfo> parts = PayloadSchemas.parts(info);
            checkParts(parts.getKey());
            checkParts(parts.getValue());
        } else if (info.getType().isStruct()) {
            try {
                var unused = info.toString();
            } catch (RuntimeException e) {
                throw new IllegalArgumentException("The definition of this message's " + info.getType()
                        + " schema is not JSON. Discard the message, and send it again with a valid schema.");
            }
        }
    }

    /** @throws IllegalArgumentException if this client cannot publish with the schema */
    static Schema<byte[]> of(@Nullable PayloadSchema schema) {
        return schema == null ? Schema.BYTES : KNOWN.get(schema);
    }

    @Override
    public byte[] encode(byte[] message) {
        return message;
    }

    @Override
    public SchemaInfo getSchemaInfo() {
        return info;
    }

    @Override
    public Schema<byte[]> clone() {
        return this;
    }
}
