package io.delaywheel.pulsar.payload;

import io.delaywheel.spi.Text;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a message's properties from what a header or an expression gave. */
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
}
