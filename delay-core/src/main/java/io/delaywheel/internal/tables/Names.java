package io.delaywheel.internal.tables;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.delaywheel.Limits;
import io.delaywheel.internal.wheel.Hashes;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The internal names of messages that show a sender's name without holding it. Each starts with a control character, so
 * that it meets no name of a user's.
 */
public final class Names {

    private static final String LEAVING = "\037due:";
    private static final String OCCURRENCE = "\037of:";

    private Names() {}

    /** The name under which a debounced message leaves once its longest wait is over. */
    public static String leaving(String name) {
        return prefixed(LEAVING, name);
    }

    /** The name of a series' occurrences. Each has its own id as its slot, so any number can share it. */
    public static String ofOccurrence(String name) {
        return prefixed(OCCURRENCE, name);
    }

    private static String prefixed(String prefix, String name) {
        return prefix
                + (prefix.length() + name.length() <= Limits.MAX_LABEL_LENGTH
                        ? name
                        : Hashes.wide(name.getBytes(UTF_8)));
    }

    /** The name that the sender gave. */
    static @Nullable String given(@Nullable String stored) {
        boolean internal = stored != null && (stored.startsWith(LEAVING) || stored.startsWith(OCCURRENCE));
        return internal ? requireNonNull(stored).substring(stored.indexOf(':') + 1) : stored;
    }

    /** The names that the messages of a name can show, since a very long one is hashed behind a prefix. */
    static Set<String> shownAs(String name) {
        return Stream.of(name, leaving(name), ofOccurrence(name))
                .map(stored -> requireNonNull(given(stored)))
                .collect(toSet());
    }
}
