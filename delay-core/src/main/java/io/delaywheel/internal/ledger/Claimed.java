package io.delaywheel.internal.ledger;

import io.delaywheel.internal.lease.Lease;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.wheel.Pointer;
import io.delaywheel.spi.Delivery;
import org.jspecify.annotations.Nullable;

/**
 * A message that a claim has taken, with the lease that it was taken under.
 *
 * @param readyMs see {@link MessageRow#readyMs()}
 */
public record Claimed(Entry entry, Lease lease, Delivery delivery, long readyMs) {

    /** What a claimed message costs in memory beside its own bytes. */
    private static final int OVERHEAD_BYTES = 700;

    static long cost(Pointer pointer) {
        return (long) pointer.bytes() + OVERHEAD_BYTES;
    }

    /** The memory that it takes until it is settled. */
    public long bytes() {
        return cost(pointer());
    }

    public Pointer pointer() {
        return entry.pointer();
    }

    Claimed withRowAt(@Nullable String address) {
        return address == null ? this : new Claimed(entry.withRowAt(address), lease, delivery, readyMs);
    }

    Claimed with(Delivery.Stamp stamp) {
        Delivery d = delivery;
        return new Claimed(
                entry,
                lease,
                new Delivery(d.id(), d.to(), d.due(), d.name(), d.tag(), d.payload(), d.metadata(), d.repeat(), stamp),
                readyMs);
    }
}
