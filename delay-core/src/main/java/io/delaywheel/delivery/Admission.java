package io.delaywheel.delivery;

import io.delaywheel.lease.Lease;
import io.delaywheel.store.Session;
import java.util.List;

/**
 * The gate's leave for one claim.
 *
 * @param slots the slots to claim from, whose leases have been entered
 * @param quota the most messages from each slot
 */
record Admission(Lane lane, List<Slot> slots, int quota, Budget budget, Allowance allowance, Stamping stamping) {

    /** The last word on how many messages may leave, given inside the claim's transaction. */
    @FunctionalInterface
    interface Allowance {
        Allowance UNLIMITED = (session, wanted, nowMs) -> wanted;

        int take(Session session, int wanted, long nowMs);
    }

    List<Lease> leases() {
        return slots.stream().map(slot -> slot.lease).toList();
    }
}
