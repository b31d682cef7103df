package io.delaywheel.internal.ledger;

import io.delaywheel.internal.lease.Lease;
import io.delaywheel.internal.wheel.Pointer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Chooses from the earliest pointers of one lane what is due and not held. Keys that are tried again have a quota of
 * their own, so they crowd out no others. Every pointer that it leaves is covered by one of the times in its report.
 */
final class Selection {

    private final ClaimRequest.Shard shard;
    private final Floor floor;
    private final List<Entry> picked = new ArrayList<>();
    private final Set<Long> lockedKeys = new HashSet<>();
    private final Set<Long> goneKeys = new HashSet<>();
    private long nextHeadMs = Heads.NONE;
    private long stalledFromMs = Heads.NONE;
    private long queuedFromMs = Heads.NONE;
    private boolean barred;
    private int steppedOver;
    private int queued;

    private Selection(ClaimRequest.Shard shard, Floor floor) {
        this.shard = shard;
        this.floor = floor;
    }

    /**
     * Chooses from a lane.
     *
     * @param end the earliest pointers, as {@link ClaimRequest.Shard#readLimit(int)} asked for
     * @param instead the pointers that must go before those, if any must
     */
    static Selection of(
            ClaimRequest.Shard shard,
            NearEnd end,
            @Nullable List<Entry> instead,
            int quota,
            Budget.Share budget,
            long nowMs) {
        Selection selection = new Selection(shard, end.floor());
        if (instead == null) {
            selection.choose(end, quota, budget, nowMs);
        } else {
            selection.stalledFromMs = end.floor().dueMs();
            selection.barred = true;
            selection.choose(new NearEnd(instead, Heads.NONE), quota, budget, nowMs);
        }
        return selection;
    }

    List<Entry> picked() {
        return picked;
    }

    Lease lease() {
        return shard.lease();
    }

    /** Leaves a pointer to the next claim. */
    void postpone(Pointer pointer) {
        nextHeadMs = Math.min(nextHeadMs, pointer.dueMs());
    }

    /** Notes that somebody's lock holds up the key of a pointer. */
    void locked(Pointer pointer) {
        lockedKeys.add(pointer.keyHash());
        stall(pointer);
    }

    Claim.ShardReport report() {
        return new Claim.ShardReport(
                shard.lease(),
                floor,
                nextHeadMs,
                stalledFromMs,
                barred,
                picked.size(),
                steppedOver,
                queued,
                queuedFromMs,
                lockedKeys,
                goneKeys);
    }

    private void choose(NearEnd end, int quota, Budget.Share budget, long nowMs) {
        List<Entry> read = end.entries();
        int limit = shard.readLimit(quota);
        boolean passedAll = pick(end, quota, budget, nowMs);
        if (read.size() < limit || read.get(limit - 1).pointer().dueMs() > nowMs) {
            noteGoneKeys(read);
        } else if (passedAll && (!picked.isEmpty() || shard.readLimit(quota, steppedOver) > limit)) {
            // More lies behind what was read, and the next claim would get further.
            postpone(read.get(read.size() - 1).pointer());
        }
    }

    /** Tells whether it got to the end of what was read. */
    private boolean pick(NearEnd end, int quota, Budget.Share budget, long nowMs) {
        int retried = 0;
        for (Entry entry : end.entries()) {
            Pointer pointer = entry.pointer();
            ClaimRequest.KeyState key =
                    shard.keys().isEmpty() ? null : shard.keys().get(pointer.keyHash());
            if (pointer.dueMs() > nowMs) {
                postpone(pointer);
                return false;
            } else if (pointer.dueMs() >= end.barrierMs()) {
                barred = true;
                stall(pointer);
                return false;
            } else if (key == ClaimRequest.KeyState.UNDER_WAY || key == ClaimRequest.KeyState.HELD) {
                stepOver(pointer, key);
            } else if (key != null && retried == quota) {
                steppedOver++;
                postpone(pointer);
            } else if ((key == null && picked.size() - retried == quota) || !budget.take(pointer)) {
                postpone(pointer);
                return false;
            } else {
                picked.add(entry);
                retried += key == null ? 0 : 1;
            }
        }
        return true;
    }

    private void stepOver(Pointer pointer, ClaimRequest.KeyState key) {
        if (key == ClaimRequest.KeyState.HELD) {
            steppedOver++;
            stall(pointer);
        } else if (!shard.idsUnderWay().contains(pointer.id())) {
            steppedOver++;
            queued++;
            queuedFromMs = Math.min(queuedFromMs, pointer.dueMs());
        }
    }

    private void stall(Pointer pointer) {
        stalledFromMs = Math.min(stalledFromMs, pointer.dueMs());
    }

    private void noteGoneKeys(List<Entry> all) {
        if (!shard.keys().isEmpty()) {
            goneKeys.addAll(shard.keys().keySet());
            all.forEach(entry -> goneKeys.remove(entry.pointer().keyHash()));
        }
    }
}
