package io.delaywheel.internal.delivery;

import io.delaywheel.internal.lease.Lease;
import io.delaywheel.internal.ledger.ClaimRequest;
import io.delaywheel.internal.ledger.Claimed;
import io.delaywheel.spi.Delivery;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The messages of one claim, from its commit to its settlement. It keeps their leases entered. */
final class Batch {

    private final DestinationState destination;
    private final List<Claimed> messages;
    private final List<Lease> leases;

    /** Takes over the request's leases, and exits those that gave no message. */
    Batch(DestinationState destination, ClaimRequest request, List<Claimed> messages) {
        this.destination = destination;
        this.messages = messages;
        Set<Lease> used = messages.stream().map(Claimed::lease).collect(Collectors.toSet());
        request.leases().stream().filter(lease -> !used.contains(lease)).forEach(Lease::exit);
        this.leases = List.copyOf(used);
    }

    DestinationState destination() {
        return destination;
    }

    List<Claimed> messages() {
        return messages;
    }

    List<Delivery> deliveries() {
        return messages.stream().map(Claimed::delivery).toList();
    }

    long bytes() {
        return messages.stream().mapToLong(Claimed::bytes).sum();
    }

    /** Whether this instance may still publish these messages. Any thread may call it. */
    boolean isOwned() {
        return Lease.allValid(leases);
    }

    void exitLeases() {
        leases.forEach(Lease::exit);
    }
}
