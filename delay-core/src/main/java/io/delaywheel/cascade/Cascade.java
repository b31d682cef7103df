package io.delaywheel.cascade;

import io.delaywheel.lease.Lease;
import io.delaywheel.lease.LeaseKeeper;
import io.delaywheel.store.Heads;
import io.delaywheel.store.Pointers;
import io.delaywheel.store.Store;
import io.delaywheel.wheel.Level;
import io.delaywheel.wheel.Pointer;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;

/** Moves pointers down to the level that now fits them, one bounded batch at a time and the most urgent first. */
public final class Cascade {

    private static final int BATCH = 2_000;

    /** With more time in hand than this, a cascade leaves half of its time to live traffic. */
    private static final long COMFORTABLE_LEAD_MS = 40_000;

    private static final long REFRESH_MS = 400;

    private final Store store;
    private final LeaseKeeper leases;
    private final Runnable onDue;
    private final Queue<Heads.Coarse> waiting = new PriorityQueue<>(Comparator.comparingLong(Heads.Coarse::dueMs));
    private long refreshedMs;

    /** @param onDue runs after pointers that are already due have reached the finest level */
    public Cascade(Store store, LeaseKeeper leases, Runnable onDue) {
        this.store = store;
        this.leases = leases;
        this.onDue = onDue;
    }

    /** Moves one batch, and tells whether there was any to move. */
    public boolean moveBatch() {
        long nowMs = store.clock().nowMs();
        if (waiting.isEmpty() || store.clock().elapsedMs() - refreshedMs >= REFRESH_MS) {
            refresh(nowMs);
        }
        for (Heads.Coarse head = waiting.poll(); head != null; head = waiting.poll()) {
            Lease lease = leases.of(head.shard());
            if (lease != null && lease.enter()) {
                try {
                    move(lease, head, nowMs);
                    return true;
                } finally {
                    lease.exit();
                }
            }
        }
        return false;
    }

    /** Whether everything that still has to move has ample time. */
    public boolean hasTimeInHand() {
        Heads.Coarse next = waiting.peek();
        return next == null || next.dueMs() - store.clock().nowMs() > COMFORTABLE_LEAD_MS;
    }

    private void refresh(long nowMs) {
        List<Heads.Coarse> heads = store.database().guarded(session -> Heads.coarse(session, leases.self()));
        refreshedMs = store.clock().elapsedMs();
        waiting.clear();
        heads.stream()
                .filter(head -> head.dueMs() < head.level().earliestMs(nowMs))
                .forEach(waiting::add);
    }

    private void move(Lease lease, Heads.Coarse head, long nowMs) {
        Level level = head.level();
        List<Pointer> moved = store.database().guarded(session -> {
            List<Pointer> batch = Heads.coarsePointers(session, level, lease.shard(), level.earliestMs(nowMs), BATCH);
            if (!Lease.fence(session, List.of(lease))) {
                return List.of();
            }
            Pointers.delete(session, level, batch);
            Pointers.place(session, batch, nowMs);
            return batch;
        });
        if (moved.size() == BATCH) {
            waiting.add(
                    new Heads.Coarse(level, lease.shard(), moved.get(BATCH - 1).dueMs()));
        }
        if (head.dueMs() <= nowMs) {
            onDue.run();
        }
    }
}
