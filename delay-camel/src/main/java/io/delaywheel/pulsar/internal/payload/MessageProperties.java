package io.delaywheel.pulsar.internal.payload;

import io.delaywheel.DelayedMessage;
import io.delaywheel.Metadata;
import io.delaywheel.internal.Text;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads and adds to the properties of a message. */
public final class MessageProperties {

    private MessageProperties() {}

    /**
     * The text of each name and value in a map. Null stands for none.
     *
     * @throws IllegalArgumentException if it is no map, or holds a null
     */
    public static Map<String, String> of(@Nullable Object given) {
        if (given == null) {
            return Map.of();
        }
        if (!(given instanceof Map<?, ?> map)) {
            throw new IllegalArgumentException(
                    "The properties are a " + given.getClass().getTypeName() + ". Give a map.");
        }
        Map<String, String> properties = new LinkedHashMap<>();
        map.forEach((name, value) -> {
            if (name == null || value == null) {
                throw new IllegalArgumentException(
                        "The property " + Text.quote(name) + " is null. Leave it out, or give an empty text.");
            }
            properties.put(name.toString(), value.toString());
        });
        return properties;
    }

    /** A copy of a message with further properties, which are written over those of the same name. */
    public static DelayedMessage add(DelayedMessage message, Map<String, String> further) {
        if (further.isEmpty()) {
            return message;
        }
        Map<String, String> all = new LinkedHashMap<>(message.metadata().properties());
        all.putAll(further);
        return replace(message, replace(message.metadata(), all));
    }

    public static Metadata replace(Metadata was, Map<String, String> properties) {
        return new Metadata(was.key(), was.binaryKey(), was.orderingKey(), was.eventTime(), properties);
    }

    public static DelayedMessage replace(DelayedMessage message, Metadata metadata) {
        if (metadata.equals(message.metadata())) {
            return message;
        }
        return new DelayedMessage(
                message.to(),
                message.due(),
                message.payload(),
                metadata,
                message.name(),
                message.tag(),
                message.ifPending(),
                message.longestWait(),
                message.expires(),
                message.repeat(),
                message.spread());
    }
}
