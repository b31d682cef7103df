package io.delaywheel.spring.internal.health;

import io.delaywheel.Destination;
import io.delaywheel.Operations;
import io.delaywheel.WheelStatus;
import io.delaywheel.WheelStatus.DestinationStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A wheel's status, and the faults and warnings that were found in it.
 *
 * @param down the reason for each destination that this instance cannot publish to
 * @param findings what an operator should know, faults first
 */
public record Diagnosis(WheelStatus status, Map<Destination, String> down, List<Finding> findings) {

    /** The kinds of finding, worst first. */
    public enum Kind {
        UNOWNED_SHARDS(true),
        LOST_TOPIC(true),
        DOWN(true),
        STALLED(true),
        SERIES_BEHIND(true),
        INTAKE(true),
        SCHEMA(true),
        OLD_SNAPSHOT(false),
        PARKED(false),
        PAUSED(false),
        PACED(false);

        private final boolean fault;

        Kind(boolean fault) {
            this.fault = fault;
        }

        public boolean isFault() {
            return fault;
        }

        public String label() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    /**
     * One trouble.
     *
     * @param subject the topic that it is about, or empty
     * @param text what is the matter, and what to do about it
     */
    public record Finding(Kind kind, String subject, String text) {}

    /** All that is on its levels. */
    public long pending() {
        return status.levels().stream()
                .mapToLong(level -> level.pending().value())
                .sum();
    }

    /** How late the oldest message is that neither a pause nor a rate holds back. */
    public long overdueMs() {
        return status.overdueAge(Operations.Flow.FREE::equals).toMillis();
    }

    /** Why this instance or another cannot publish to a destination. */
    public @Nullable String downReason(DestinationStatus destination) {
        return down.getOrDefault(destination.to(), destination.downReason());
    }

    /** Actuator leaves a status that it does not know out of the overall health, so DEGRADED fails no probe. */
    public String verdict() {
        return findings.stream().anyMatch(finding -> finding.kind().isFault()) ? "DEGRADED" : "UP";
    }

    /** How late the oldest message of a destination is. */
    public static Duration overdue(WheelStatus status, DestinationStatus destination) {
        Instant oldest = destination.oldestOverdue();
        return oldest == null ? Duration.ZERO : Duration.between(oldest, status.now());
    }
}
