package io.delaywheel;

/**
 * The answer to cancelling a tag. All of its messages were deleted.
 *
 * @param cancelled how many no consumer will ever see
 * @param mayHaveBeenDelivered how many were being published or were parked, and so may have reached the broker
 */
public record TagCancellation(long cancelled, long mayHaveBeenDelivered) {}
