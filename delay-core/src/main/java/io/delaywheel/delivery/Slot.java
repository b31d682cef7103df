package io.delaywheel.delivery;

import io.delaywheel.EngineSettings;
import io.delaywheel.lease.Lease;
import io.delaywheel.store.Heads;
import io.delaywheel.wheel.Pointer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * One shard of one destination. A key is in at most one batch at a time, which keeps it in order. Keys that are under
 * way or cannot go on are stepped over.
 */
final class Slot {

    /** The most pointers of held keys that a claim steps over. What lies behind more than this waits with them. */
    static final int MAX_STEPPED_OVER = 100_000;

    /** With more messages under way or queued behind them than this, waiting costs less than stepping over them. */
    private static final int FEW = 16;

    /** The longest that other keys wait for such a queue, should its message under way hang. */
    private static final long QUEUE_REST_MS = 50;

    private static final int CHEAP_STEPS = 5_000;
    private static final int STEPS_PER_MS_OF_REST = 50;
    private static final long LOCK_RETRY_STEP_MS = 50;
    private static final long MAX_LOCK_RETRY_MS = 1_000;

    final Lease lease;

    /** The keys whose published messages could not be deleted or parked yet. */
    final Set<Long> unsettled = new HashSet<>();

    /** The due time of the next pointer worth claiming, as far as is known. */
    long headMs = Heads.NONE;

    /** The elapsed time before which it is not read again, after a read that had much to step over. */
    long restsUntilMs = Long.MIN_VALUE;

    /** Whether no claim may start until what is under way has ended. */
    private boolean busy;

    private final Set<Long> keysUnderWay = new HashSet<>();
    private final Set<UUID> idsUnderWay = new HashSet<>();

    /** The earliest due time that waits for its key to come back from the broker. */
    private long behindMs = Heads.NONE;

    long lastClaim;

    /** In exactly-once mode, whether stamped messages may be waiting for a replay. */
    boolean mayOweReplay = true;

    private final Map<Long, Hold> holds = new HashMap<>();
    private int steppedOver;

    Slot(Lease lease) {
        this.lease = lease;
    }

    private static final class Hold {
        final Backoff backoff = new Backoff();
        int timesLocked;
        long lockRetryMs = Long.MIN_VALUE;
        boolean untilPoll;

        boolean isWaiting(long elapsedMs) {
            return untilPoll || elapsedMs < lockRetryMs || backoff.isWaiting(elapsedMs);
        }
    }

    /** The pointers picked for a claim, and the head that follows them. */
    record Pick(List<Pointer> pointers, long nextHeadMs) {}

    /** A stamped message closes the slot, because no sequence id may pass it. */
    void started(Claimed message) {
        keysUnderWay.add(message.pointer().keyHash());
        idsUnderWay.add(message.pointer().id());
        busy |= idsUnderWay.size() > FEW || message.delivery().stamp() != null;
    }

    void ended(Claimed message) {
        keysUnderWay.remove(message.pointer().keyHash());
        idsUnderWay.remove(message.pointer().id());
        busy &= !idsUnderWay.isEmpty();
        if (behindMs != Heads.NONE) {
            restsUntilMs = Long.MIN_VALUE;
        }
        lowerHead(behindMs);
        behindMs = Heads.NONE;
    }

    boolean isBusy() {
        return busy;
    }

    boolean isIdle() {
        return idsUnderWay.isEmpty() && unsettled.isEmpty();
    }

    void polled() {
        headMs = Heads.NONE;
        holds.values().forEach(hold -> hold.untilPoll = false);
    }

    void lowerHead(long dueMs) {
        headMs = Math.min(headMs, dueMs);
    }

    /** How many pointers to read so as to get past the held ones, fill a quota and see the next head. */
    int readLimit(int quota) {
        return Math.min(2 * steppedOver, MAX_STEPPED_OVER) + idsUnderWay.size() + quota + 1;
    }

    /**
     * Picks what is due and not held. Keys that are tried again have a quota of their own, so they crowd out no others.
     *
     * @param read the earliest pointers, in order, as {@link #readLimit} asked for
     */
    Pick pick(List<Pointer> read, int quota, Budget budget, long nowMs, long elapsedMs) {
        int limit = readLimit(quota);
        if (read.size() < limit && !holds.isEmpty()) {
            holds.keySet().retainAll(read.stream().map(Pointer::keyHash).collect(Collectors.toSet()));
        }
        List<Pointer> picked = new ArrayList<>();
        long nextMs = Heads.NONE;
        int retried = 0;
        int queued = 0;
        steppedOver = 0;
        for (Pointer pointer : read) {
            Hold hold = holds.isEmpty() ? null : holds.get(pointer.keyHash());
            if (keysUnderWay.contains(pointer.keyHash())) {
                if (!idsUnderWay.contains(pointer.id())) {
                    steppedOver++;
                    behindMs = Math.min(behindMs, pointer.dueMs());
                    if (++queued > FEW) {
                        restsUntilMs = elapsedMs + QUEUE_REST_MS;
                    }
                }
            } else if (unsettled.contains(pointer.keyHash()) || (hold != null && hold.isWaiting(elapsedMs))) {
                steppedOver++;
            } else if (hold != null && retried == quota) {
                steppedOver++;
                nextMs = Math.min(nextMs, pointer.dueMs());
            } else if (pointer.dueMs() > nowMs
                    || (hold == null && picked.size() - retried == quota)
                    || !budget.take(pointer)) {
                restIfFruitless(picked, elapsedMs);
                return new Pick(picked, Math.min(nextMs, pointer.dueMs()));
            } else {
                picked.add(pointer);
                retried += hold == null ? 0 : 1;
            }
        }
        restIfFruitless(picked, elapsedMs);
        boolean moreWithinReach = read.size() >= limit && (!picked.isEmpty() || readLimit(quota) > limit);
        return new Pick(
                picked,
                moreWithinReach ? Math.min(nextMs, read.get(read.size() - 1).dueMs()) : nextMs);
    }

    private void restIfFruitless(List<Pointer> picked, long elapsedMs) {
        if (picked.isEmpty() && steppedOver > CHEAP_STEPS) {
            restsUntilMs = elapsedMs + steppedOver / STEPS_PER_MS_OF_REST;
        }
    }

    /** Holds a key whose next message is locked by somebody's open transaction. */
    void holdLocked(long keyHash, long elapsedMs) {
        Hold hold = holds.computeIfAbsent(keyHash, unused -> new Hold());
        hold.untilPoll = true;
        hold.lockRetryMs = elapsedMs + Math.min(hold.timesLocked++ * LOCK_RETRY_STEP_MS, MAX_LOCK_RETRY_MS);
    }

    /** Holds a key whose publish failed, and tells whether that was its first failure in a row. */
    boolean holdFailed(long keyHash, long elapsedMs, EngineSettings settings) {
        Backoff backoff = holds.computeIfAbsent(keyHash, unused -> new Hold()).backoff;
        boolean first = !backoff.hasFailed();
        backoff.fail(elapsedMs, settings);
        return first;
    }

    void release(long keyHash) {
        if (!holds.isEmpty()) {
            holds.remove(keyHash);
        }
    }
}
