package io.delaywheel.spring;

import io.delaywheel.spi.Delivery;
import org.jspecify.annotations.Nullable;

/**
 * A message can never be sent as it is. The event is published on the wheel's thread for events, after the commit.
 *
 * @param wheel the name of its wheel, where there are tenants
 */
public record MessageParkedEvent(
        Delivery message, String reason, @Nullable String wheel) {
    /** An event of the only wheel. */
    public MessageParkedEvent(Delivery message, String reason) {
        this(message, reason, null);
    }
}
