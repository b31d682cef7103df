package io.delaywheel.delivery;

import io.delaywheel.wheel.Pointer;

/** The bytes that one claim may take. The first message always fits, so that none is too large to leave. */
final class Budget {

    /** What a claimed message costs in memory beside its own bytes. */
    private static final int OVERHEAD_BYTES = 700;

    private final long limit;
    private long used;

    Budget(long limit) {
        this.limit = limit;
    }

    static long cost(Pointer pointer) {
        return (long) pointer.bytes() + OVERHEAD_BYTES;
    }

    boolean take(Pointer pointer) {
        if (used > 0 && used + cost(pointer) > limit) {
            return false;
        }
        used += cost(pointer);
        return true;
    }
}
