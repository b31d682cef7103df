package io.delaywheel.internal.upkeep;

import static java.util.Objects.requireNonNull;

import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.lease.Fence;
import io.delaywheel.internal.lease.Lease;
import io.delaywheel.internal.lease.LeaseKeeper;
import io.delaywheel.internal.tables.Pointers;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.wheel.Level;
import io.delaywheel.internal.wheel.Pointer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Removes the pointers of cancelled and moved messages, so that they need not wait for their due time. It runs on the
 * cascade's thread, so a pointer cannot change level while it looks.
 */
public final class Sweeper {

    private static final int BATCH = 2_000;

    /** The delivery loop may be removing a pointer that is due within this time, so the sweeper waits for none of those. */
    private static final long LOOPS_REACH_MS = 5_000;

    private final Store store;
    private final LeaseKeeper leases;

    public Sweeper(Store store, LeaseKeeper leases) {
        this.store = store;
        this.leases = leases;
    }

    /** Removes one batch, and tells whether more may be waiting. */
    public boolean sweepBatch() {
        List<Lease> open = leases.held().stream().filter(Lease::isOpen).toList();
        return !open.isEmpty() && store.database().guarded(session -> sweep(session, open));
    }

    private boolean sweep(Session session, List<Lease> open) {
        List<Pointer> stale =
                Pointers.stale(session, open.stream().map(Lease::shard).toList(), BATCH);
        Set<Integer> shards = stale.stream().map(Pointer::shard).collect(Collectors.toSet());
        if (stale.isEmpty()
                || !Fence.hold(
                        session,
                        open.stream()
                                .filter(lease -> shards.contains(lease.shard()))
                                .toList())) {
            return false;
        }
        long reachMs = store.clock().nowMs() + LOOPS_REACH_MS;
        Map<Boolean, List<Pointer>> byReach =
                stale.stream().collect(Collectors.partitioningBy(pointer -> pointer.dueMs() <= reachMs));
        Pointers.delete(session, Level.SECONDS, requireNonNull(byReach.get(false)));
        Pointers.deleteFree(session, Level.SECONDS, requireNonNull(byReach.get(true)));
        Level.COARSE.forEach(level -> Pointers.delete(session, level, stale));
        Pointers.unmarkStale(session, stale);
        return stale.size() == BATCH;
    }
}
