package io.delaywheel.delivery;

import static java.util.Objects.requireNonNull;

import io.delaywheel.lease.Lease;
import io.delaywheel.spi.Delivery;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The messages of one claim, from its commit to its settlement. It keeps their leases entered. */
final class Batch {

    final Lane lane;
    final List<Claimed> messages;
    final Map<Integer, Slot> slots = new HashMap<>();
    private final long bytes;
    private final List<Lease> leases;

    /** Takes over the admission's leases, and exits those that gave no message. */
    Batch(Admission admission, List<Claimed> messages) {
        this.lane = admission.lane();
        this.messages = messages;
        Set<Integer> used =
                messages.stream().map(message -> message.pointer().shard()).collect(Collectors.toSet());
        for (Slot slot : admission.slots()) {
            if (used.contains(slot.lease.shard())) {

                slots.put(slot.lease.shard(), slot);
            } else {
                slot.lease.exit();
            }
        }
        messages.forEach(message -> slotOf(message).started(message));
        this.bytes = messages.stream()
                .mapToLong(message -> Budget.cost(message.pointer()))
                .sum();
        lane.inFlightBytes += bytes;
        lane.lastClaimSize = messages.size();
        this.leases = slots.values().stream().map(slot -> slot.lease).toList();
    }

    List<Delivery> deliveries() {
        return messages.stream().map(Claimed::delivery).toList();
    }

    Slot slotOf(Claimed message) {
        return requireNonNull(slots.get(message.pointer().shard()));
    }

    /** Whether this instance may still publish these messages. Any thread may call it. */
    boolean isOwned() {
        return Lease.allValid(leases);
    }

    void finish() {
        lane.inFlightBytes -= bytes;
        messages.forEach(message -> slotOf(message).ended(message));
        leases.forEach(Lease::exit);
    }
}
