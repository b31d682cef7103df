package io.delaywheel.camel;

/** What a {@code delay:} endpoint does with an exchange. */
public enum DelayOperation {
    /** Stores the body as a delayed message. */
    SEND,
    /** Cancels a pending message by its name or id. */
    CANCEL,
    /** Moves a pending message, found by its name or id. */
    RESCHEDULE
}
