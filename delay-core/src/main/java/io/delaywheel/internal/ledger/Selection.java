package io.delaywheel.internal.ledger;

import io.delaywheel.internal.lease.Lease;
import io.delaywheel.internal.wheel.Pointer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Chooses from the earliest pointers of one shard what is due and not held. Keys that are tried again have a quota of
 * their own, so they crowd out no others.
 */
final class Selection {

    private final ClaimRequest.Shard shard;
    private final List<Entry> picked = new ArrayList<>();
    private final Set<Long> lockedKeys = new HashSet<>();
    private final Set<Long> goneKeys = new HashSet<>();
    private long nextHeadMs = Heads.NONE;
    private long queuedFromMs = Heads.NONE;
    private int steppedOver;
    private int queued;

    /** The bytes that one claim may take from all its shards. */
    static final class Budget {

        private final long limit;
        private long used;

        Budget(long limit) {
            this.limit = limit;
        }

        boolean take(Pointer pointer) {
            long cost = Claimed.cost(pointer);
            if (used > 0 && used + cost > limit) {
                return false;
            }
            used += cost;
            return true;
        }
    }

    private Selection(ClaimRequest.Shard shard) {
        this.shard = shard;
    }

    /** @param read the earliest pointers, in order, as {@link ClaimRequest.Shard#readLimit(int)} asked for */
    static Selection of(ClaimRequest.Shard shard, List<Entry> read, int quota, Budget budget, long nowMs) {
        Selection selection = new Selection(shard);
        int limit = shard.readLimit(quota);
        boolean passedAll = selection.pick(read, quota, budget, nowMs);
        if (read.size() < limit) {
            selection.noteGoneKeys(read);
        } else if (passedAll
                && (!selection.picked.isEmpty() || shard.readLimit(quota, selection.steppedOver) > limit)) {
            // More lies behind what was read, and the next claim would get further.
            selection.postpone(read.get(read.size() - 1).pointer());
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
    }

    Claim.ShardReport report() {
        return new Claim.ShardReport(
                shard.lease(), nextHeadMs, picked.size(), steppedOver, queued, queuedFromMs, lockedKeys, goneKeys);
    }

    /** Tells whether it got to the end of what was read. */
    private boolean pick(List<Entry> read, int quota, Budget budget, long nowMs) {
        int retried = 0;
        for (Entry entry : read) {
            Pointer pointer = entry.pointer();
            ClaimRequest.KeyState key =
                    shard.keys().isEmpty() ? null : shard.keys().get(pointer.keyHash());
            if (key == ClaimRequest.KeyState.UNDER_WAY) {
                if (!shard.idsUnderWay().contains(pointer.id())) {
                    steppedOver++;
                    queued++;
                    queuedFromMs = Math.min(queuedFromMs, pointer.dueMs());
                }
            } else if (key == ClaimRequest.KeyState.HELD) {
                steppedOver++;
            } else if (key != null && retried == quota) {
                steppedOver++;
                postpone(pointer);
            } else if (pointer.dueMs() > nowMs
                    || (key == null && picked.size() - retried == quota)
                    || !budget.take(pointer)) {
                postpone(pointer);
                return false;
            } else {
                picked.add(entry);
                retried += key == null ? 0 : 1;
            }
        }
        return true;
    }

    private void noteGoneKeys(List<Entry> all) {
        if (!shard.keys().isEmpty()) {
            goneKeys.addAll(shard.keys().keySet());
            all.forEach(entry -> goneKeys.remove(entry.pointer().keyHash()));
        }
    }
}
