package io.delaywheel;

/** What a send does when a pending message already has its name. */
public enum IfPending {
    /**
     * Keeps the first if the destination, key, payload and any absolute time are equal, as they are in a retried
     * request. Otherwise throws {@link NameInUseException}.
     */
    KEEP_IF_EQUAL,
    /** Keeps the first and drops the new one. */
    KEEP,
    /** Cancels the first and stores the new one under a new id. */
    REPLACE
}
