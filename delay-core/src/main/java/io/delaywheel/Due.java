package io.delaywheel;

import static java.util.Objects.requireNonNull;

import io.delaywheel.internal.Checks;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** When a message is to leave: after a delay on the database's clock, or at an instant. */
public sealed interface Due {

    /** The property of a delivered message that holds its due time, in epoch milliseconds. */
    String PROPERTY = "DELAY_DUE";

    /**
     * A delay, counted from the call.
     *
     * @throws IllegalArgumentException if the delay is negative or over 100 years
     */
    static Due after(Duration delay) {
        return new After(delay);
    }

    /** An instant in the past means now, and keeps its place in the order of its key. */
    static Due at(Instant instant) {
        return new At(instant);
    }

    /**
     * The due time, rounded up to a whole millisecond and not before 1970.
     *
     * @throws IllegalArgumentException if it is more than 100 years after {@code now}
     */
    Instant resolve(Instant now);

    private static Instant roundUp(Instant instant) {
        return instant.isBefore(Instant.EPOCH)
                ? Instant.EPOCH
                : instant.plusNanos(999_999).truncatedTo(ChronoUnit.MILLIS);
    }

    /** A delay, counted from the call. */
    record After(Duration delay) implements Due {
        public After {
            Checks.duration("delay", delay);
        }

        @Override
        public Instant resolve(Instant now) {
            return roundUp(now.plus(delay));
        }
    }

    /** An absolute time. */
    record At(Instant instant) implements Due {
        public At {
            requireNonNull(instant, "instant");
        }

        @Override
        public Instant resolve(Instant now) {
            if (instant.isAfter(now.plus(Limits.MAX_DELAY))) {
                throw new IllegalArgumentException("The due time " + instant
                        + " is more than 100 years ahead. Check the unit of the number that it was made from.");
            }
            return roundUp(instant);
        }
    }
}
