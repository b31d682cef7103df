package io.delaywheel.samples.shop;

import java.time.Instant;

/** The event that the consumer publishes after each time-out. */
public record TimeoutHandled(String orderId, Instant due, Instant arrival) {}
