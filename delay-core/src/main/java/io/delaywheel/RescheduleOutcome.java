package io.delaywheel;

/** The answer to a reschedule. */
public enum RescheduleOutcome {
    /** Once this is committed, the message leaves at its new time only, under the same id. */
    RESCHEDULED,
    /** A publish was attempted, so the message is left as it is. */
    TOO_LATE,
    /** No such message is stored: it was delivered, cancelled or expired, or it never existed. */
    NOT_FOUND
}
