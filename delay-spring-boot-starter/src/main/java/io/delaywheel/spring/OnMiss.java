package io.delaywheel.spring;

/** What {@link CancelDelayed} does when the message is not found, or it is too late. */
public enum OnMiss {
    /** Carries on. */
    IGNORE,
    /** Logs a warning and carries on. */
    WARN,
    /** Throws {@link CancelMissedException}, so that the transaction rolls back. */
    FAIL
}
