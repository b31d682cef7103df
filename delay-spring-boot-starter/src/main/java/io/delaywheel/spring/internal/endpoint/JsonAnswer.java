package io.delaywheel.spring.internal.endpoint;

import io.delaywheel.Inspection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds an answer from maps, lists, text and numbers, so that no version or setting of Jackson changes its shape. */
final class JsonAnswer {

    private final Map<String, Object> fields = new LinkedHashMap<>();

    static JsonAnswer of(String name, @Nullable Object value) {
        return new JsonAnswer().with(name, value);
    }

    /** Adds a field, unless its value is null. */
    JsonAnswer with(String name, @Nullable Object value) {
        if (value != null) {
            fields.put(name, plain(value));
        }
        return this;
    }

    Map<String, Object> fields() {
        return fields;
    }

    private static Object plain(Object value) {
        if (value instanceof JsonAnswer json) {
            return json.fields;
        }
        if (value instanceof Inspection.Count count) {
            return of("value", count.value()).with("accuracy", count.accuracy()).fields;
        }
        if (value instanceof List<?> list) {
            return list.stream().map(JsonAnswer::plain).toList();
        }
        return value instanceof Number || value instanceof Boolean || value instanceof Map ? value : value.toString();
    }
}
