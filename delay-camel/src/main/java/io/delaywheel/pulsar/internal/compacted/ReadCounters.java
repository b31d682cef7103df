package io.delaywheel.pulsar.internal.compacted;

import io.delaywheel.pulsar.CompactedCount;
import java.util.concurrent.atomic.AtomicLongArray;

/** The counters of one template. */
public final class ReadCounters {

    private final AtomicLongArray counts = new AtomicLongArray(CompactedCount.values().length);

    @SuppressWarnings("EnumOrdinal") // an index that never leaves this class
    public void increment(CompactedCount what) {
        counts.incrementAndGet(what.ordinal());
    }

    @SuppressWarnings("EnumOrdinal")
    public long get(CompactedCount what) {
        return counts.get(what.ordinal());
    }
}
