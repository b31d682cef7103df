package io.delaywheel;

/** What a series sends for the times that passed while it was paused, or while its messages could not leave. */
public enum IfMissed {
    /** One message, for the latest time. An occurrence that is still waiting when the next falls due is dropped. */
    LATEST,
    /** A message for each time, in order. */
    ALL,
    /**
     * Nothing. An occurrence is dropped once it is a minute late, or half of the way to the next if that is sooner. The
     * message's expiry sets another tolerance.
     */
    SKIP
}
