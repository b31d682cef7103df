package io.delaywheel.internal.ledger;

/** Why a message ended. */
public enum Fate {
    /** The broker acknowledged it. */
    DELIVERED,
    /** A caller withdrew it before any attempt. */
    CANCELLED,
    /** A later message took its name. */
    REPLACED,
    /** It was later than it allowed. */
    EXPIRED,
    /** It was removed while it was parked, or with its tag after an attempt. */
    DISCARDED
}
