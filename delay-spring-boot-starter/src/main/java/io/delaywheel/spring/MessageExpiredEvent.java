package io.delaywheel.spring;

import io.delaywheel.spi.Delivery;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A message was dropped for being too late. The event is published on the wheel's thread for events, after the commit.
 *
 * @param lateness how long after its due time it would have left
 * @param wheel the name of its wheel, where there are tenants
 */
public record MessageExpiredEvent(
        Delivery message, Duration lateness, @Nullable String wheel) {
    /** An event of the only wheel. */
    public MessageExpiredEvent(Delivery message, Duration lateness) {
        this(message, lateness, null);
    }
}
