package io.delaywheel.samples.integration;

import java.time.Instant;

public record Booking(String room, Instant starts, String guest) {}
