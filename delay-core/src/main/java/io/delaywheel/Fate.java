package io.delaywheel;

/** Why a message ended. */
public enum Fate {
    /** The broker acknowledged it. */
    DELIVERED,
    /** Its sender or an operator withdrew it before any attempt. */
    CANCELLED,
    /** A later message took its name. */
    REPLACED,
    /** It was later than it allowed. */
    EXPIRED,
    /** It was removed while it was parked. */
    DISCARDED
}
