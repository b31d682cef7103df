package io.delaywheel.internal.delivery;

import static java.util.Objects.requireNonNull;

import io.delaywheel.Operations;
import io.delaywheel.internal.lease.Lease;
import io.delaywheel.internal.lease.LeaseKeeper;
import io.delaywheel.internal.ledger.Heads;
import io.delaywheel.internal.ledger.Ledger;
import io.delaywheel.internal.wheel.Pointer;
import io.delaywheel.spi.DeliveryListener;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The near end of the wheel in memory: for each destination and shard, when its next message is due. It only says when
 * to look. A claim reads the table again, so a wrong or lost entry costs at most one poll interval.
 */
final class LookAhead {

    private final Ledger ledger;
    private final LeaseKeeper leases;
    private final DeliveryListener listener;
    private final Map<Long, DestinationState> destinations = new LinkedHashMap<>();
    private final Map<Key, Long> hints = new ConcurrentHashMap<>();
    private final AtomicBoolean pollWanted = new AtomicBoolean(true);
    private long nextPollMs;

    private record Key(long destination, int shard) {}

    LookAhead(Ledger ledger, LeaseKeeper leases, DeliveryListener listener) {
        this.ledger = ledger;
        this.leases = leases;
        this.listener = listener;
    }

    /** Tells of a pointer that was just committed. Any thread may call it. */
    void hint(Pointer pointer) {
        hints.merge(new Key(pointer.destination(), pointer.shard()), pointer.dueMs(), Math::min);
    }

    /** Has the next {@link #refresh} read the tables. Any thread may call it. */
    void pollSoon() {
        pollWanted.set(true);
    }

    /** Takes in the hints, and reads the tables if it is time. Tells whether it read them. */
    boolean refresh() {
        hints.keySet().forEach(this::takeHint);
        if (!pollWanted.getAndSet(false) && ledger.clock().elapsedMs() < nextPollMs) {
            return false;
        }
        long startedMs = ledger.clock().elapsedMs();
        takeIn(ledger.heads(leases.self()));
        // After a burst, polls are slow until the database has cleared the deleted rows away.
        long tookMs = ledger.clock().elapsedMs() - startedMs;
        nextPollMs = startedMs
                + tookMs
                + Math.max(
                        ledger.settings().pollInterval().toMillis(), Math.min(20 * tookMs, ledger.longestPollWaitMs()));
        return true;
    }

    Collection<DestinationState> destinations() {
        return destinations.values();
    }

    /** How long the loop may sleep, unless something wakes it. */
    long idleMs(long seenUpToMs) {
        long elapsedMs = ledger.clock().elapsedMs();
        long nowMs = ledger.clock().nowMs();
        long idleMs = nextPollMs - elapsedMs;
        for (DestinationState destination : destinations.values()) {
            idleMs = Math.min(idleMs, destination.idleMs(seenUpToMs, nowMs, elapsedMs));
        }
        return Math.max(0, idleMs);
    }

    private void takeHint(Key key) {
        Long dueMs = hints.remove(key);
        Lease lease = leases.of(key.shard());
        DestinationState destination = destinations.get(key.destination());
        if (dueMs == null || lease == null) {
            return;
        }
        if (destination == null) {
            pollSoon();
        } else {
            destination.dueAt(lease, dueMs);
        }
    }

    private void takeIn(Heads heads) {
        Map<Long, Operations.Flow> flows = new HashMap<>();
        for (Heads.Active one : heads.destinations()) {
            flows.put(one.id(), one.flow());
            destinations.computeIfAbsent(
                    one.id(), id -> new DestinationState(id, one.to(), ledger.settings(), ledger.clock(), listener));
        }
        for (DestinationState destination : List.copyOf(destinations.values())) {
            if (flows.containsKey(destination.id()) || !destination.isIdle()) {
                destination.polled(flows.getOrDefault(destination.id(), destination.flow()));
            } else {
                destinations.remove(destination.id());
                destination.availability().dropped();
            }
        }
        for (Heads.Fine head : heads.shards()) {
            Lease lease = leases.of(head.shard());
            if (lease != null) {
                requireNonNull(destinations.get(head.destination())).dueAt(lease, head.dueMs());
            }
        }
    }
}
