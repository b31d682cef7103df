package io.delaywheel.internal.ledger;

import io.delaywheel.internal.wheel.Pointer;

/** One shard of one destination: a range of the finest level that is read in the order of delivery. */
public record Lane(long destination, int shard) {

    public static Lane of(Pointer pointer) {
        return new Lane(pointer.destination(), pointer.shard());
    }
}
