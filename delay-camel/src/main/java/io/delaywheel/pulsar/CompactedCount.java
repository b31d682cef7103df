package io.delaywheel.pulsar;

/** What a {@link CompactedConsumerTemplate} counts, over all its readers. Each count only grows. */
public enum CompactedCount {
    /** Messages taken from the broker, replays included. */
    MESSAGES,
    /** Messages skipped because they have no key. */
    KEYLESS,
    /** Values and deletes handed over. */
    UPDATES,
    /** Values that did not decode. */
    UNDECODABLE,
    /** Freshness checks that passed. */
    CHECKS,
    /** Freshness checks that failed. */
    FAILED_CHECKS,
    /** Partitions read again from their start, to find deletes that a compaction may have removed. */
    REPLAYS,
    /** Calls of a listener's handler that threw. */
    HANDLER_FAILURES
}
