package io.delaywheel.internal;

import io.delaywheel.Limits;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Holds input to the {@link Limits}. */
public final class Checks {

    private Checks() {}

    /**
     * Returns a name or tag if every database can store it exactly.
     *
     * @param what the word for the value in an error, such as {@code "name"}
     * @throws IllegalArgumentException if it is null, blank, too long or not valid text
     */
    public static String label(String what, @Nullable String label) {
        if (label == null || label.isBlank()) {
            throw new IllegalArgumentException("The " + what + " is " + (label == null ? "null" : "blank")
                    + ". Give a text of 1 to " + Limits.MAX_LABEL_LENGTH + " characters.");
        }
        if (label.length() > Limits.MAX_LABEL_LENGTH) {
            throw new IllegalArgumentException("The " + what + " has " + label.length() + " characters; the limit is "
                    + Limits.MAX_LABEL_LENGTH + ". Shorten it, or use a hash of it.");
        }
        if (!isText(label)) {
            throw new IllegalArgumentException("The " + what + " " + Text.quote(label)
                    + " holds a NUL or half of a surrogate pair. Encode binary data, for example as Base64.");
        }
        return label;
    }

    private static boolean isText(String label) {
        for (int at = 0; at < label.length(); ) {
            int c = label.codePointAt(at);
            if (c == 0 || (c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE)) {
                return false;
            }
            at += Character.charCount(c);
        }
        return true;
    }

    /**
     * Returns a page size if it is between 1 and {@link Limits#MAX_PAGE_SIZE}.
     *
     * @throws IllegalArgumentException otherwise
     */
    public static int pageSize(int size) {
        if (size < 1 || size > Limits.MAX_PAGE_SIZE) {
            throw new IllegalArgumentException(
                    "The page size is " + size + ". Ask for 1 to " + Limits.MAX_PAGE_SIZE + " messages at a time.");
        }
        return size;
    }

    /** Returns a duration if it is from zero to the longest delay. */
    public static Duration duration(String what, Duration duration) {
        if (duration.isNegative()) {
            throw new IllegalArgumentException("The " + what + " " + duration + " is negative. Give zero or more.");
        }
        if (duration.compareTo(Limits.MAX_DELAY) > 0) {
            throw new IllegalArgumentException("The " + what + " of " + duration.toDays()
                    + " days is over the limit of 100 years. Check its unit.");
        }
        return duration;
    }
}
