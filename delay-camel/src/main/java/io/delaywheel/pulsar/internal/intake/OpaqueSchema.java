package io.delaywheel.pulsar.internal.intake;

import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.schema.SchemaInfoProvider;
import org.apache.pulsar.common.schema.SchemaInfo;
import org.jspecify.annotations.Nullable;

/**
 * Passes bytes through under a schema that it never parses.
 *
 * <p>A consumer of plain bytes would stop typed consumers from giving a new topic its schema, and Pulsar's own {@code
 * AUTO_CONSUME} fails on schemas that it cannot decode, such as Protobuf.
 */
final class OpaqueSchema implements Schema<byte[]> {

    private final SchemaInfo info;

    /** Versions that the broker could not give. The next consumer asks again. */
    private final Map<String, PulsarClientException> failed = new HashMap<>();

    private volatile @Nullable SchemaInfoProvider versions;

    OpaqueSchema(SchemaInfo info) {
        this.info = info;
    }

    /** For the consumer of one topic. */
    static OpaqueSchema any() {
        return new OpaqueSchema(ClientInsides.anySchema());
    }

    /** The schema of a received message, or null if it has none or the topic's has been deleted since. */
    @Nullable
    SchemaInfo writtenWith(Message<?> message) throws PulsarClientException, InterruptedException {
        byte[] version = message.getSchemaVersion();
        SchemaInfoProvider provider = versions;
        if (version == null || version.length == 0 || provider == null) {
            return null;
        }
        String name = HexFormat.of().formatHex(version);
        PulsarClientException earlier = failed.get(name);
        if (earlier != null) {
            throw earlier;
        }
        try {
            return BrokerWait.await(provider.getSchemaByVersion(version), "give the schema of a message");
        } catch (PulsarClientException e) {
            failed.put(name, e);
            throw e;
        }
    }

    @Override
    public byte[] encode(byte[] message) {
        return message;
    }

    @Override
    public byte[] decode(byte[] bytes) {
        return bytes;
    }

    @Override
    public SchemaInfo getSchemaInfo() {
        return info;
    }

    @Override
    public boolean supportSchemaVersioning() {
        return true;
    }

    @Override
    public void setSchemaInfoProvider(SchemaInfoProvider provider) {
        versions = provider;
    }

    /** Itself, since the client hands the provider to the clone. */
    @Override
    public Schema<byte[]> clone() {
        return this;
    }
}
