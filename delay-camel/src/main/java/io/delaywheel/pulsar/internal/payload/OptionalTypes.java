package io.delaywheel.pulsar.internal.payload;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Recognises, by name, the types of libraries that an application may not have. */
final class OptionalTypes {

    private OptionalTypes() {}

    /** Whether a class is, extends or implements the named one. */
    static boolean is(@Nullable Class<?> type, String name) {
        return type != null
                && (type.getName().equals(name)
                        || is(type.getSuperclass(), name)
                        || Arrays.stream(type.getInterfaces()).anyMatch(parent -> is(parent, name)));
    }

    static boolean isAny(Class<?> type, List<String> names) {
        return names.stream().anyMatch(name -> is(type, name));
    }
}
