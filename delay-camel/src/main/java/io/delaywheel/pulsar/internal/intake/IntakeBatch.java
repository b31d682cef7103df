package io.delaywheel.pulsar.internal.intake;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.pulsar.client.api.Message;

/** The messages of one read, sorted by what intake is to do with each. */
final class IntakeBatch {

    /** For the wheel, by partition. */
    final Map<String, List<Message<byte[]>>> toStore = new LinkedHashMap<>();

    /** For Pulsar's own delay: each is a whole entry, or all chunks of a message. */
    final List<List<Message<byte[]>>> toForward = new ArrayList<>();

    /** Whether an entry was left in the topic that only a new consumer would be sent again. */
    boolean needsRedelivery;

    /** Why a message has to stay in its partition, by partition. */
    final Map<String, String> faults = new LinkedHashMap<>();

    /** The size of all that was read, whatever became of it. */
    long bytes;

    /** @param why follows the message's id in a sentence */
    void leave(Message<byte[]> message, String why) {
        needsRedelivery = true;
        faults.put(
                message.getTopicName(),
                "Message " + message.getMessageId() + " " + why
                        + ". It stays in the topic and is tried again; later messages go on.");
    }

    void store(Message<byte[]> message) {
        toStore.computeIfAbsent(message.getTopicName(), partition -> new ArrayList<>())
                .add(message);
    }
}
