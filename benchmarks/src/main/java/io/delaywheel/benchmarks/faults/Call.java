package io.delaywheel.benchmarks.faults;

import org.jspecify.annotations.Nullable;

/**
 * An operation as it went.
 *
 * @param answer the id of a send, or the outcome of a cancel or reschedule; null if none came back
 */
record Call(Operation operation, @Nullable String answer, Attempt attempt) {

    /** What became of a transaction. It is unknown if the process died first or the commit threw. */
    enum Fate {
        COMMITTED,
        ROLLED_BACK,
        UNKNOWN
    }

    /** The transaction of a call. It began no earlier than {@code startMillis} and, unless unknown, ended by {@code endMillis}. */
    record Attempt(long number, String instance, long startMillis, long endMillis, Fate fate) {}

    /** Whether a cancel or reschedule answered that it did what was asked. */
    boolean accepted() {
        return "CANCELLED".equals(answer) || "RESCHEDULED".equals(answer);
    }
}
