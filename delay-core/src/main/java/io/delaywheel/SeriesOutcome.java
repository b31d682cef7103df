package io.delaywheel;

/** The answer to an action on a series. */
public enum SeriesOutcome {
    /** Once this is committed, the action holds for every instance. */
    DONE,
    /** The series was already paused, was not paused, or has no time left to skip. */
    UNCHANGED,
    /** No series has the name: it was cancelled, has ended, or never existed. */
    NOT_FOUND
}
