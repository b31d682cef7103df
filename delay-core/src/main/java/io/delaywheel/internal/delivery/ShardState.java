package io.delaywheel.internal.delivery;

import io.delaywheel.EngineSettings;
import io.delaywheel.internal.delivery.once.Streams;
import io.delaywheel.internal.lease.Lease;
import io.delaywheel.internal.ledger.Claim;
import io.delaywheel.internal.ledger.ClaimRequest;
import io.delaywheel.internal.ledger.Floor;
import io.delaywheel.internal.ledger.Heads;
import io.delaywheel.internal.wheel.Pointer;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the loop knows of one lane. Anything may lower its head, and only a read of the lane raises it, so no pointer
 * is lost from sight. Only its {@link DestinationState} changes it.
 */
final class ShardState implements Streams.Shard {

    private final Lease lease;

    /** The due time of the next pointer worth claiming, as far as is known. */
    private long headMs = Heads.NONE;

    /** The earliest due time that is worth another try after a later poll. */
    private long stalledFromMs = Heads.NONE;

    private Floor floor = Floor.BOTTOM;
    private long lastClaim;

    /** Null while no key is special, as in most lanes. */
    private @Nullable ShardKeys keys;

    ShardState(Lease lease) {
        this.lease = lease;
    }

    @Override
    public Lease lease() {
        return lease;
    }

    @Override
    public boolean isIdle() {
        return keys == null || keys.isIdle();
    }

    long headMs() {
        return headMs;
    }

    /** The number of its last claim among those of its destination. */
    long lastClaim() {
        return lastClaim;
    }

    /** The elapsed time from which a poll should give what is stalled another try; the highest number if nothing is. */
    long retryAtMs() {
        if (stalledFromMs == Heads.NONE) {
            return Long.MAX_VALUE;
        }
        return keys == null ? Long.MIN_VALUE : keys.retryAtMs();
    }

    boolean isBusy() {
        return keys != null && keys.isBusy();
    }

    boolean isResting(long elapsedMs) {
        return keys != null && keys.isResting(elapsedMs);
    }

    /** What a claim has to know of this shard. */
    ClaimRequest.Shard request(long elapsedMs) {
        return keys == null
                ? new ClaimRequest.Shard(lease, floor, 0, Map.of(), Set.of())
                : keys.request(lease, floor, elapsedMs);
    }

    void asked(long claim) {
        lastClaim = claim;
    }

    void claimed(Claim.ShardReport report, long elapsedMs) {
        headMs = report.nextHeadMs();
        stalledFromMs = report.stalledFromMs();
        floor = report.floor();
        keys().claimed(report, elapsedMs);
    }

    void started(Pointer pointer) {
        keys().started(pointer);
    }

    /** Takes in that a message is no longer under way, and whether it has to be tried again. */
    void ended(Pointer pointer, boolean retry) {
        headMs = Math.min(headMs, keys().ended(pointer));
        if (retry) {
            stalledFromMs = Math.min(stalledFromMs, pointer.dueMs());
        } else {
            keys().release(pointer.keyHash());
        }
    }

    void setUnsettled(long key, boolean waiting) {
        keys().setUnsettled(key, waiting);
    }

    /** Holds a key whose publish failed, and tells whether that was its first failure in a row. */
    boolean holdFailed(long key, long elapsedMs, EngineSettings settings) {
        return keys().holdFailed(key, elapsedMs, settings);
    }

    void polled(long elapsedMs) {
        if (retryAtMs() <= elapsedMs) {
            headMs = Math.min(headMs, stalledFromMs);
            stalledFromMs = Heads.NONE;
        }
        if (keys != null) {
            keys.polled();
        }
    }

    /** Lets go of the memory that it does not need. */
    void tidy() {
        if (keys != null && keys.isEmpty()) {
            keys = null;
        }
    }

    void foundEmpty() {
        headMs = Heads.NONE;
        stalledFromMs = Heads.NONE;
    }

    /** @param isNew whether the pointer has come since the last poll, and so may lie below a floor of the same time */
    void dueAt(long dueMs, boolean isNew) {
        headMs = Math.min(headMs, dueMs);
        if (dueMs < floor.dueMs() || (isNew && dueMs == floor.dueMs())) {
            floor = Floor.at(dueMs);
        }
    }

    void doubtFloor() {
        floor = Floor.BOTTOM;
    }

    private ShardKeys keys() {
        if (keys == null) {
            keys = new ShardKeys();
        }
        return keys;
    }
}
