package io.delaywheel.pulsar.internal.intake;

import io.delaywheel.pulsar.internal.memory.Sizes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import org.apache.pulsar.client.api.ConsumerBuilder;
import org.apache.pulsar.client.api.ConsumerCryptoFailureAction;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessagePayload;
import org.apache.pulsar.client.api.MessagePayloadContext;
import org.apache.pulsar.client.api.MessagePayloadProcessor;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns entries into messages without decrypting them or joining chunks. Left to itself, the client acknowledges the
 * chunks of a message that is slow to complete, and any entry that it fails to unpack.
 */
final class EntryUnpacker implements MessagePayloadProcessor {

    private static final Logger LOG = LoggerFactory.getLogger(EntryUnpacker.class);

    private final BiPredicate<String, Long> admits;
    private volatile boolean failed;

    /** Keeps every entry, so its consumer needs a short queue. */
    EntryUnpacker() {
        this((partition, bytes) -> true);
    }

    /** @param admits says, from its partition and size, whether to keep an entry or leave it in the topic */
    EntryUnpacker(BiPredicate<String, Long> admits) {
        this.admits = admits;
    }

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
            List<@Nullable Message<T>> entry = new ArrayList<>();
            DEFAULT.process(payload, context, schema, entry::add);
            if (!isAdmitted(entry)) {
                return;
            }
            entry.forEach(messages);
            // An encrypted batch costs a permit for each of its messages but arrives as one. A null gives one back.
            for (int unseen = context.isBatch() ? 0 : context.getNumMessages() - 1; unseen > 0; unseen--) {
                messages.accept(null);
            }
        } catch (Exception | OutOfMemoryError e) {
            failed = true;
            LOG.error("Intake cannot unpack an entry. It stays in its topic and is tried again.", e);
        }
    }

    /** A null stands for a message of a batch that is acknowledged already. */
    private <T> boolean isAdmitted(List<@Nullable Message<T>> entry) {
        String partition = null;
        long bytes = 0;
        for (Message<T> message : entry) {
            if (message != null) {
                partition = message.getTopicName();
                bytes += Sizes.ofMessage(message);
            }
        }
        return partition == null || admits.test(partition, bytes);
    }
}
