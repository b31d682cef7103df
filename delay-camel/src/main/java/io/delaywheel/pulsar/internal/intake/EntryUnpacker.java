package io.delaywheel.pulsar.internal.intake;

import java.util.function.Consumer;
import org.apache.pulsar.client.api.ConsumerBuilder;
import org.apache.pulsar.client.api.ConsumerCryptoFailureAction;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessagePayload;
import org.apache.pulsar.client.api.MessagePayloadContext;
import org.apache.pulsar.client.api.MessagePayloadProcessor;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns entries into messages without decrypting them or joining chunks. Left to itself, the client acknowledges the
 * chunks of a message that is slow to complete, and any entry that it fails to unpack.
 */
final class EntryUnpacker implements MessagePayloadProcessor {

    private static final Logger LOG = LoggerFactory.getLogger(EntryUnpacker.class);

    private volatile boolean failed;

    ConsumerBuilder<byte[]> consumer(PulsarClient client, String topic, OpaqueSchema schema) {
        return client.newConsumer(schema)
                .topic(topic)
                .cryptoFailureAction(ConsumerCryptoFailureAction.CONSUME)
                .messagePayloadProcessor(this);
    }

    /** Whether an entry was left in the topic. */
    boolean hasFailed() {
        return failed;
    }

    @Override
    public <T> void process(
            MessagePayload payload, MessagePayloadContext context, Schema<T> schema, Consumer<Message<T>> messages) {
        try {
            DEFAULT.process(payload, context, schema, messages);
            // An encrypted batch costs a permit for each of its messages but arrives as one. A null gives one back.
            for (int unseen = context.isBatch() ? 0 : context.getNumMessages() - 1; unseen > 0; unseen--) {
                messages.accept(null);
            }
        } catch (Exception | OutOfMemoryError e) {
            failed = true;
            LOG.error("Intake cannot unpack an entry. It stays in its topic and is tried again.", e);
        }
    }
}
