package io.delaywheel;

import java.time.Duration;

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
}
