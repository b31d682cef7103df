package io.delaywheel.internal.wheel;

import java.util.Comparator;
import java.util.UUID;

/**
 * A row of a level. It is stale once its message is gone or has a higher version.
 *
 * @param bytes the message's size, so that a claim can be bounded before any payload is read
 */
public record Pointer(long destination, int shard, long dueMs, UUID id, int version, long keyHash, int bytes) {

    /** The order of delivery: by due time, then by id, whose bytes rise with the time of scheduling. */
    public static final Comparator<Pointer> ORDER = (a, b) -> {
        int order = Long.compare(a.dueMs, b.dueMs);
        if (order == 0) {
            order = Long.compareUnsigned(a.id.getMostSignificantBits(), b.id.getMostSignificantBits());
        }
        if (order == 0) {
            order = Long.compareUnsigned(a.id.getLeastSignificantBits(), b.id.getLeastSignificantBits());
        }
        return order == 0 ? Integer.compare(a.version, b.version) : order;
    };
}
