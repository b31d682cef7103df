package io.delaywheel.pulsar.internal.payload;

import io.delaywheel.Destination;
import io.delaywheel.Metadata;
import io.delaywheel.Payload;
import java.time.Instant;
import java.util.regex.Pattern;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.schema.SchemaInfo;

/** Takes a received Pulsar message apart, so that it can be stored and sent again whole. */
public final class ReceivedMessages {

    private static final Pattern PARTITION = Pattern.compile("-partition-\\d+$");

    private ReceivedMessages() {}

    /** The topic that the message came from, without its partition. */
    public static Destination destination(Message<?> message) {
        return withoutPartition(message.getTopicName());
    }

    /** The topic that a partition belongs to. Any other topic stands for itself. */
    public static Destination withoutPartition(String topic) {
        return Destination.of(PARTITION.matcher(topic).replaceFirst(""));
    }

    /**
     * The message's bytes and the version of the schema that they were written with. A consumer of {@code
     * Schema.BYTES} is told no schema, so its messages have none. The first message of a version may ask the broker.
     *
     * @throws IllegalArgumentException if the message was encrypted
     */
    public static Payload payload(Message<?> message) {
        if (message.getEncryptionCtx().isPresent()) {
            throw new IllegalArgumentException("Message " + message.getMessageId()
                    + " is end-to-end encrypted, and the wheel cannot keep it so. Send its value anew.");
        }
        byte[] version = message.getSchemaVersion();
        SchemaInfo info = version == null || version.length == 0
                ? null
                : message.getReaderSchema().map(Schema::getSchemaInfo).orElse(null);
        return new Payload(message.getData(), PayloadSchemas.of(info));
    }

    /** The message's key, ordering key, event time and properties. */
    public static Metadata metadata(Message<?> message) {
        return new Metadata(
                message.hasKey() ? message.getKey() : null,
                message.hasKey() && message.hasBase64EncodedKey(),
                message.hasOrderingKey() ? message.getOrderingKey() : null,
                message.getEventTime() > 0 ? Instant.ofEpochMilli(message.getEventTime()) : null,
                message.getProperties());
    }
}
