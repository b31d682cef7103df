package io.delaywheel.broker;

/** Who delays an entry. */
enum Verdict {
    /** Intake gets it, and nobody else does. */
    WHEEL,
    /** Everybody gets it but intake. */
    PULSAR,
    /** As {@link #PULSAR}, but the stored record may say otherwise, so intake must not acknowledge it yet. */
    UNSETTLED
}
