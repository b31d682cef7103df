package io.delaywheel.internal.delivery;

import io.delaywheel.internal.lease.Lease;
import io.delaywheel.internal.ledger.ClaimRequest;
import io.delaywheel.internal.ledger.Claimed;
import io.delaywheel.spi.Delivery;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The messages that one claim took for one destination, from its commit to their settlement. It holds their leases and memory. */
final class Batch {

    private final DestinationState destination;
    private final List<Claimed> messages;
    private final List<Lease> leases;
    private final Memory.Pool pool;
    private final long bytes;
    private final long startedMs;
    private volatile long tookMs;

    /** How many messages its destination had under way at its start, its own included. */
    private final int load;

    /** Takes over the leases of a pass, and exits those that gave no message. */
    Batch(Gate.Pass pass, List<Claimed> messages, Memory.Pool pool, long elapsedMs) {
        this.destination = pass.destination();
        this.messages = messages;
        Set<Lease> used = messages.stream().map(Claimed::lease).collect(Collectors.toSet());
        pass.shards().stream()
                .map(ClaimRequest.Shard::lease)
                .filter(lease -> !used.contains(lease))
                .forEach(Lease::exit);
        this.leases = List.copyOf(used);
        this.pool = pool;
        this.bytes = pool.take(messages.stream().mapToLong(Claimed::bytes).sum());
        this.startedMs = elapsedMs;
        this.load = destination.load().messages();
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

    /** Whether this instance may still publish these messages. Any thread may call it. */
    boolean isOwned() {
        return Lease.allValid(leases);
    }

    /** Notes when the broker has answered. Any thread may call it. */
    void answeredAt(long elapsedMs) {
        tookMs = elapsedMs - startedMs;
    }

    /** Gives back what it holds. */
    void end() {
        leases.forEach(Lease::exit);
        pool.give(bytes);
        destination.load().measured(load, tookMs);
    }
}
