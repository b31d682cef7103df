package io.delaywheel.test.internal;

import io.delaywheel.spi.Delivery;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A message that has left the wheel of a test.
 *
 * @param deliveredAt the time on the stepped clock, or null if the message expired
 */
public record CapturedMessage(Delivery message, @Nullable Instant deliveredAt) {}
