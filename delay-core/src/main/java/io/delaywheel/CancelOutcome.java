package io.delaywheel;

/** The answer to a cancel. */
public enum CancelOutcome {
    /** Once this is committed, no consumer will ever see the message, whatever crashes. */
    CANCELLED,
    /** A publish was attempted, so consumers may have the message or may still get it. */
    TOO_LATE,
    /** No such message is stored: it was delivered, cancelled or expired, or it never existed. */
    NOT_FOUND
}
