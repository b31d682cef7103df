package io.delaywheel.internal.calendar;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/**
 * One time of a rule.
 *
 * @param wallMs what the zone's clocks show for it, as if in UTC, from which a later time zone database can place it anew
 * @param number its place among the rule's times, from 1
 */
public record Nominal(long ms, long wallMs, long number) {

    static Nominal of(Instant instant, LocalDateTime wall, long number) {
        return new Nominal(
                instant.toEpochMilli(), wall.toInstant(ZoneOffset.UTC).toEpochMilli(), number);
    }

    LocalDateTime wall() {
        return LocalDateTime.ofInstant(Instant.ofEpochMilli(wallMs), ZoneOffset.UTC);
    }
}
