package io.delaywheel.pulsar.payload;

import io.delaywheel.DelayedMessage;
import io.delaywheel.Metadata;
import io.delaywheel.internal.Checks;
import io.delaywheel.pulsar.internal.payload.MessageProperties;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the retry of a delivered message keeps. The wheel forgets a message once it has left, so these values travel
 * with it, as properties that every consumer can read.
 *
 * @param tag whether the tag travels, in {@value #TAG_PROPERTY}
 * @param expiry whether the expiry travels, in {@value #EXPIRES_PROPERTY} as milliseconds
 */
public record KeptOnRetry(boolean tag, boolean expiry) {

    /** The default. */
    public static final KeptOnRetry TAG_AND_EXPIRY = new KeptOnRetry(true, true);

    public static final String TAG_PROPERTY = "DELAY_TAG";
    public static final String EXPIRES_PROPERTY = "DELAY_EXPIRES";

    /** The properties that are to travel with a message. */
    public Map<String, String> propertiesOf(DelayedMessage message) {
        Map<String, String> properties = new LinkedHashMap<>();
        if (tag && message.tag() != null) {
            properties.put(TAG_PROPERTY, message.tag());
        }
        if (expiry && message.expires() != null) {
            properties.put(EXPIRES_PROPERTY, Long.toString(message.expires().toMillis()));
        }
        return properties;
    }

    /** The message with its own two properties, and none that its sender copied from another message. */
    public DelayedMessage addTo(DelayedMessage message) {
        return MessageProperties.add(removeFrom(message), propertiesOf(message));
    }

    /** The message without the two properties. */
    public static DelayedMessage removeFrom(DelayedMessage message) {
        return MessageProperties.replace(message, removeFrom(message.metadata()));
    }

    /** The metadata without the two properties. */
    public static Metadata removeFrom(Metadata metadata) {
        if (!metadata.properties().containsKey(TAG_PROPERTY)
                && !metadata.properties().containsKey(EXPIRES_PROPERTY)) {
            return metadata;
        }
        Map<String, String> rest = new LinkedHashMap<>(metadata.properties());
        rest.remove(TAG_PROPERTY);
        rest.remove(EXPIRES_PROPERTY);
        return MessageProperties.replace(metadata, rest);
    }

    /**
     * The tag for the retry of a received message.
     *
     * @throws IllegalArgumentException if the property holds no valid tag
     */
    public @Nullable String tagIn(Metadata received) {
        String text = received.properties().get(TAG_PROPERTY);
        return !tag || text == null ? null : Checks.label("property " + TAG_PROPERTY, text);
    }

    /**
     * The expiry for the retry of a received message.
     *
     * @throws IllegalArgumentException if the property holds no valid expiry
     */
    public @Nullable Duration expiryIn(Metadata received) {
        String text = received.properties().get(EXPIRES_PROPERTY);
        if (!expiry || text == null) {
            return null;
        }
        if (!text.matches("[1-9]\\d{0,12}")) {
            throw new IllegalArgumentException("The property " + EXPIRES_PROPERTY
                    + " is not a count of milliseconds. Leave that property to the wheel.");
        }
        return Duration.ofMillis(Long.parseLong(text));
    }
}
