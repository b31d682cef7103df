package io.delaywheel.pulsar.internal.publish;

import io.delaywheel.spi.PublishResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.MessageIdAdv;

/** Turns a producer's message ids into those that a consumer sees. One that is opened on a single partition omits it. */
final class BrokerIds {
    private static final Pattern PARTITION = Pattern.compile("-partition-(\\d+)$");

    private final String topic;

    BrokerIds(String topic) {
        this.topic = topic;
    }

    PublishResult acknowledged(MessageId id) {
        if (!(id instanceof MessageIdAdv place)) {
            return PublishResult.acknowledged(id);
        }
        if (place.getLedgerId() < 0) {
            // A deduplicating broker acknowledges a repeat with no place in the topic.
            return PublishResult.ACKNOWLEDGED;
        }
        return PublishResult.acknowledged(place.getPartitionIndex() < 0 ? new Unplaced(id, topic) : id);
    }

    /** Its text is only made if history wants it. */
    private record Unplaced(MessageId id, String topic) {
        @Override
        public String toString() {
            Matcher partition = PARTITION.matcher(topic);
            return partition.find() ? id.toString().replace(":-1", ":" + partition.group(1)) : id.toString();
        }
    }
}
