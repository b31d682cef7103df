package io.delaywheel.pulsar;

import java.util.concurrent.atomic.AtomicLongArray;

/** The counters of one template. */
final class Counts {

    private final AtomicLongArray counts = new AtomicLongArray(CompactedCount.values().length);

    @SuppressWarnings("EnumOrdinal") // an index that never leaves this class
    void increment(CompactedCount what) {
        counts.incrementAndGet(what.ordinal());
    }

    @SuppressWarnings("EnumOrdinal")
    long get(CompactedCount what) {
        return counts.get(what.ordinal());
    }
}
