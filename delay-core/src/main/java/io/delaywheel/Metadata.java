package io.delaywheel;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.delaywheel.internal.Text;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What travels to consumers beside the payload.
 *
 * @param key Pulsar's message key; for a binary key, its Base64 text
 * @param binaryKey whether {@code key} stands for bytes
 * @param orderingKey Pulsar's ordering key, which must not be changed afterwards
 * @param eventTime the sender's own time for the event
 * @param properties the properties, in the order given
 */
@SuppressWarnings("ArrayRecordComponent") // compared by content
public record Metadata(
        @Nullable String key,
        boolean binaryKey,
        byte @Nullable [] orderingKey,
        @Nullable Instant eventTime,
        Map<String, String> properties) {

    /** No key, time or property. */
    public static final Metadata NONE = new Metadata(null, false, null, null, Map.of());

    /** Covers the producer's name, the publish time, the schema version and the two properties that delivery adds. */
    private static final int FIXED_BYTES = 512;

    private static final int BYTES_PER_FIELD = 8;

    /** @throws IllegalArgumentException if a property is null, or the event time is not after 1970 */
    public Metadata(
            @Nullable String key,
            boolean binaryKey,
            byte @Nullable [] orderingKey,
            @Nullable Instant eventTime,
            Map<String, String> properties) {
        properties.forEach((name, value) -> {
            if (name == null || value == null) {
                throw new IllegalArgumentException("The property " + Text.quote(name)
                        + " has a null name or value, which Pulsar cannot carry. Leave it out, or give an empty text.");
            }
        });
        this.key = key;
        this.binaryKey = binaryKey;
        this.orderingKey = orderingKey;
        this.properties =
                properties.isEmpty() ? Map.of() : Collections.unmodifiableMap(new LinkedHashMap<>(properties));
        if (eventTime != null) {
            if (eventTime.isBefore(Instant.ofEpochMilli(1))
                    || eventTime.isAfter(Instant.ofEpochMilli(Long.MAX_VALUE))) {
                throw new IllegalArgumentException("Pulsar cannot carry the event time " + eventTime
                        + ". Give a time after the start of 1970, or none.");
            }
        }
        this.eventTime = eventTime == null ? null : eventTime.truncatedTo(ChronoUnit.MILLIS);
    }

    /** An upper bound of what this adds to a message on the wire, in bytes. */
    public long size() {
        long size = FIXED_BYTES + (key == null ? 0 : sizeOf(key)) + (orderingKey == null ? 0L : orderingKey.length);
        for (Map.Entry<String, String> property : properties.entrySet()) {
            size += sizeOf(property.getKey()) + sizeOf(property.getValue());
        }
        return size;
    }

    private static long sizeOf(String text) {
        return (long) BYTES_PER_FIELD + text.getBytes(UTF_8).length;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Metadata metadata
                && Objects.equals(key, metadata.key)
                && binaryKey == metadata.binaryKey
                && Arrays.equals(orderingKey, metadata.orderingKey)
                && Objects.equals(eventTime, metadata.eventTime)
                && properties.equals(metadata.properties);
    }

    @Override
    public int hashCode() {
        return Objects.hash(key, eventTime, properties);
    }

    /** Leaves out the properties' values, which may be as private as a payload. */
    @Override
    public String toString() {
        return "Metadata[key=" + Text.quote(key) + ", " + properties.size() + " properties]";
    }
}
