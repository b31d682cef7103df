package io.delaywheel.internal.upkeep;

import io.delaywheel.internal.lease.Lease;
import io.delaywheel.internal.lease.LeaseKeeper;
import io.delaywheel.internal.ledger.Heads;
import io.delaywheel.internal.ledger.Ledger;
import io.delaywheel.internal.wheel.Level;
import io.delaywheel.internal.wheel.Pointer;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;

/** Moves pointers down to the level that now fits them, one bounded batch at a time and the most urgent first. */
public final class Cascade {

    private static final int BATCH = 2_000;

    /** With more time in hand than this, a cascade leaves half of its time to live traffic. */
    private static final long COMFORTABLE_LEAD_MS = 40_000;

    private static final long REFRESH_MS = 400;

    private final Ledger ledger;
    private final LeaseKeeper leases;
    private final Consumer<Pointer> onMoved;
    private final Runnable onDue;
    private final Queue<Heads.Coarse> waiting = new PriorityQueue<>(Comparator.comparingLong(Heads.Coarse::dueMs));
    private long refreshedMs;

    /**
     * Puts a cascade together.
     *
     * @param onMoved hears of each pointer that has reached the finest level
     * @param onDue runs after pointers that are already due have reached it
     */
    public Cascade(Ledger ledger, LeaseKeeper leases, Consumer<Pointer> onMoved, Runnable onDue) {
        this.onMoved = onMoved;

        this.ledger = ledger;
        this.leases = leases;
        this.onDue = onDue;
    }

    /** Moves one batch, and tells whether there was any to move. */
    public boolean moveBatch() {
        long nowMs = ledger.clock().nowMs();
        if (waiting.isEmpty() || ledger.clock().elapsedMs() - refreshedMs >= REFRESH_MS) {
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
        return next == null || next.dueMs() - ledger.clock().nowMs() > COMFORTABLE_LEAD_MS;
    }

    private void refresh(long nowMs) {
        List<Heads.Coarse> heads = ledger.coarseHeads(leases.self());
        refreshedMs = ledger.clock().elapsedMs();
        waiting.clear();
        heads.stream()
                .filter(head -> head.dueMs() < head.level().earliestMs(nowMs))
                .forEach(waiting::add);
    }

    private void move(Lease lease, Heads.Coarse head, long nowMs) {
        Level level = head.level();
        List<Pointer> moved = ledger.moveDown(lease, level, nowMs, BATCH);
        moved.stream()
                .filter(pointer -> Level.place(nowMs, pointer.dueMs()) == Level.SECONDS)
                .forEach(onMoved);
        if (moved.size() == BATCH) {
            waiting.add(
                    new Heads.Coarse(level, lease.shard(), moved.get(BATCH - 1).dueMs()));
        }
        if (head.dueMs() <= nowMs) {
            onDue.run();
        }
    }
}
