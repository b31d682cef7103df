package io.delaywheel.spi;

import io.delaywheel.DelayId;
import io.delaywheel.Destination;
import io.delaywheel.Due;
import io.delaywheel.Metadata;
import io.delaywheel.Payload;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message on its way out.
 *
 * @param repeat whether a publish was attempted before this one
 * @param stamp its place in a deduplicated stream; null unless the destination is in exactly-once mode
 */
public record Delivery(
        DelayId id,
        Destination to,
        Instant due,
        @Nullable String name,
        @Nullable String tag,
        Payload payload,
        Metadata metadata,
        boolean repeat,
        @Nullable Stamp stamp) {

    /** The properties that consumers get: the sender's, with the id and due time written over any copied ones. */
    public Map<String, String> properties() {
        Map<String, String> all = new LinkedHashMap<>(metadata.properties());
        all.put(DelayId.PROPERTY, id.toString());
        all.put(Due.PROPERTY, Long.toString(due.toEpochMilli()));
        return all;
    }

    /**
     * What the broker recognises a repeat by. It is committed with the claim, and is the same for every repeat.
     *
     * @param partition the partition's index, or -1 on a topic without partitions
     * @param replay whether this stamp may have been sent before
     */
    public record Stamp(String producer, int partition, long sequence, boolean replay) {}
}
