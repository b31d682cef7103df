package io.delaywheel.internal.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.delaywheel.Limits;
import io.delaywheel.internal.wheel.Hashes;
import org.jspecify.annotations.Nullable;

/** The internal names under which debounced messages leave once their longest wait is over. */
public final class Names {

    /** It starts with a control character, so that it meets no name of a user's. */
    private static final String PREFIX = "\037due:";

    private Names() {}

    /** The internal name for a name that a sender gave. */
    public static String leaving(String name) {
        return PREFIX.length() + name.length() <= Limits.MAX_LABEL_LENGTH
                ? PREFIX + name
                : PREFIX + Hashes.wide(name.getBytes(UTF_8));
    }

    /** The name that the sender gave. */
    static @Nullable String given(@Nullable String stored) {
        return stored != null && stored.startsWith(PREFIX) ? stored.substring(PREFIX.length()) : stored;
    }
}
