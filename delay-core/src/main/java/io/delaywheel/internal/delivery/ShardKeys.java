package io.delaywheel.internal.delivery;

import io.delaywheel.EngineSettings;
import io.delaywheel.internal.RetryDeadline;
import io.delaywheel.internal.lease.Lease;
import io.delaywheel.internal.ledger.Claim;
import io.delaywheel.internal.ledger.ClaimRequest;
import io.delaywheel.internal.ledger.Floor;
import io.delaywheel.internal.ledger.Heads;
import io.delaywheel.internal.wheel.Pointer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * The keys of one lane that are under way or cannot go on, which a claim steps over. A key is in at most one batch at a
 * time, which keeps it in order.
 */
final class ShardKeys {

    /** With more messages under way or queued behind them than this, waiting costs less than stepping over them. */
    private static final int FEW = 16;

    /** The longest that other keys wait for such a queue, should its message under way hang. */
    private static final long QUEUE_REST_MS = 50;

    private static final int CHEAP_STEPS = 5_000;
    private static final int STEPS_PER_MS_OF_REST = 50;
    private static final long LOCK_RETRY_STEP_MS = 50;
    private static final long MAX_LOCK_RETRY_MS = 1_000;

    private final Set<Long> keysUnderWay = new HashSet<>();
    private final Set<UUID> idsUnderWay = new HashSet<>();
    private final Map<Long, Hold> holds = new HashMap<>();

    /** The keys whose published messages could not be deleted or parked yet. */
    private final Set<Long> unsettled = new HashSet<>();

    /** The earliest due time that waits for its key to come back from the broker. */
    private long queuedFromMs = Heads.NONE;

    /** The elapsed time before which it is not read again, after a read that had much to step over. */
    private long restsUntilMs = Long.MIN_VALUE;

    /** Whether no claim may start until what is under way has ended. */
    private boolean busy;

    private int steppedOver;

    /** The earliest elapsed time at which a key that the last claim could not take may go on. */
    private long retryAtMs = Long.MAX_VALUE;

    private static final class Hold {
        final RetryDeadline retry = new RetryDeadline();
        int timesLocked;
        long lockRetryMs = Long.MIN_VALUE;
        boolean untilPoll;

        long untilMs() {
            return Math.max(lockRetryMs, retry.untilMs());
        }

        boolean isWaiting(long elapsedMs) {
            return untilPoll || elapsedMs < untilMs();
        }
    }

    boolean isIdle() {
        return idsUnderWay.isEmpty() && unsettled.isEmpty();
    }

    boolean isEmpty() {
        return isIdle() && holds.isEmpty();
    }

    boolean isBusy() {
        return busy;
    }

    boolean isResting(long elapsedMs) {
        return elapsedMs < restsUntilMs;
    }

    /** When another claim may get further. Where no key has a time for that, it is at once. */
    long retryAtMs() {
        return retryAtMs == Long.MAX_VALUE ? Long.MIN_VALUE : retryAtMs;
    }

    ClaimRequest.Shard request(Lease lease, Floor floor, long elapsedMs) {
        Map<Long, ClaimRequest.KeyState> keys = new HashMap<>();
        retryAtMs = unsettled.isEmpty() ? Long.MAX_VALUE : Long.MIN_VALUE;
        holds.forEach((key, hold) -> {
            boolean waiting = hold.isWaiting(elapsedMs);
            keys.put(key, waiting ? ClaimRequest.KeyState.HELD : ClaimRequest.KeyState.RETRY);
            retryAtMs = Math.min(retryAtMs, waiting ? hold.untilMs() : Long.MAX_VALUE);
        });

        unsettled.forEach(key -> keys.put(key, ClaimRequest.KeyState.HELD));
        keysUnderWay.forEach(key -> keys.put(key, ClaimRequest.KeyState.UNDER_WAY));
        return new ClaimRequest.Shard(lease, floor, steppedOver, keys, Set.copyOf(idsUnderWay));
    }

    void claimed(Claim.ShardReport report, long elapsedMs) {
        steppedOver = report.steppedOver();
        retryAtMs = report.barred() ? Long.MIN_VALUE : retryAtMs;
        queuedFromMs = Math.min(queuedFromMs, report.queuedFromMs());
        if (report.picked() == 0 && steppedOver > CHEAP_STEPS) {
            restsUntilMs = elapsedMs + steppedOver / STEPS_PER_MS_OF_REST;
        } else if (report.queued() > FEW) {
            restsUntilMs = elapsedMs + QUEUE_REST_MS;
        }
        report.goneKeys().forEach(holds::remove);
        for (long key : report.lockedKeys()) {
            Hold hold = holds.computeIfAbsent(key, unused -> new Hold());
            hold.untilPoll = true;
            hold.lockRetryMs = elapsedMs + Math.min(hold.timesLocked++ * LOCK_RETRY_STEP_MS, MAX_LOCK_RETRY_MS);
            retryAtMs = Math.min(retryAtMs, hold.untilMs());
        }
    }

    void started(Pointer pointer) {
        keysUnderWay.add(pointer.keyHash());
        idsUnderWay.add(pointer.id());
        busy |= idsUnderWay.size() > FEW;
    }

    /** Returns the earliest due time that was queued behind a message under way. */
    long ended(Pointer pointer) {
        keysUnderWay.remove(pointer.keyHash());
        idsUnderWay.remove(pointer.id());
        busy &= !idsUnderWay.isEmpty();
        long freedFromMs = queuedFromMs;
        if (freedFromMs != Heads.NONE) {
            restsUntilMs = Long.MIN_VALUE;
        }
        queuedFromMs = Heads.NONE;
        return freedFromMs;
    }

    void setUnsettled(long key, boolean waiting) {
        if (waiting) {
            unsettled.add(key);
        } else {
            unsettled.remove(key);
        }
    }

    /** Holds a key whose publish failed, and tells whether that was its first failure in a row. */
    boolean holdFailed(long key, long elapsedMs, EngineSettings settings) {
        RetryDeadline retry = holds.computeIfAbsent(key, unused -> new Hold()).retry;
        boolean first = !retry.hasFailed();
        retry.fail(elapsedMs, settings);
        retryAtMs = Math.min(retryAtMs, retry.untilMs());
        return first;
    }

    void release(long key) {
        if (!holds.isEmpty()) {
            holds.remove(key);
        }
    }

    void polled() {
        holds.values().forEach(hold -> hold.untilPoll = false);
    }
}
