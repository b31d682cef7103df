package io.delaywheel;

import io.delaywheel.spi.Text;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The fixed limits of a wheel. The size of a message is a setting; {@link #DEFAULT_MESSAGE_BYTES} is its default. */
public final class Limits {

    /** The longest delay: 100 years, leap days included. */
    public static final Duration MAX_DELAY = Duration.ofDays(36_525);

    /** The most characters in a name, a tag or an id. */
    public static final int MAX_LABEL_LENGTH = 512;

    /** The most characters in a topic's full name. */
    public static final int MAX_TOPIC_LENGTH = 1_000;

    /** The most messages that one listing returns. */
    public static final int MAX_PAGE_SIZE = 1_000;

    /** A stock broker's {@code maxMessageSize}, which counts payload and metadata. */
    public static final int DEFAULT_MESSAGE_BYTES = 5 * 1024 * 1024;

    private Limits() {}

    /**
     * Returns a name or tag if every database can store it exactly.
     *
     * @param what the word for the value in an error, such as {@code "name"}
     * @throws IllegalArgumentException if it is null, blank, too long or not valid text
     */
    public static String checkLabel(String what, @Nullable String label) {
        if (label == null || label.isBlank()) {
            throw new IllegalArgumentException("The " + what + " is " + (label == null ? "null" : "blank")
                    + ". Give a text of 1 to " + MAX_LABEL_LENGTH + " characters.");
        }
        if (label.length() > MAX_LABEL_LENGTH) {
            throw new IllegalArgumentException("The " + what + " has " + label.length() + " characters; the limit is "
                    + MAX_LABEL_LENGTH + ". Shorten it, or use a hash of it.");
        }
        if (label.codePoints().anyMatch(c -> c == 0 || Character.getType(c) == Character.SURROGATE)) {
            throw new IllegalArgumentException("The " + what + " " + Text.quote(label)
                    + " holds a NUL or half of a surrogate pair. Encode binary data, for example as Base64.");
        }
        return label;
    }

    /**
     * Returns a page size if it is between 1 and {@link #MAX_PAGE_SIZE}.
     *
     * @throws IllegalArgumentException otherwise
     */
    public static int checkPageSize(int size) {
        if (size < 1 || size > MAX_PAGE_SIZE) {
            throw new IllegalArgumentException(
                    "The page size is " + size + ". Ask for 1 to " + MAX_PAGE_SIZE + " messages at a time.");
        }
        return size;
    }

    static Duration checkDuration(String what, Duration duration) {
        if (duration.isNegative()) {
            throw new IllegalArgumentException("The " + what + " " + duration + " is negative. Give zero or more.");
        }
        if (duration.compareTo(MAX_DELAY) > 0) {
            throw new IllegalArgumentException("The " + what + " of " + duration.toDays()
                    + " days is over the limit of 100 years. Check its unit.");
        }
        return duration;
    }
}
