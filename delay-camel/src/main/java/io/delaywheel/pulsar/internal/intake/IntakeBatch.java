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

    void store(Message<byte[]> message) {
        toStore.computeIfAbsent(message.getTopicName(), partition -> new ArrayList<>())
                .add(message);
    }
}
