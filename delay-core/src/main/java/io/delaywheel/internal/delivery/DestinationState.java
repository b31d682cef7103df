package io.delaywheel.internal.delivery;

import static java.util.Objects.requireNonNull;

import io.delaywheel.Destination;
import io.delaywheel.EngineSettings;
import io.delaywheel.Operations;
import io.delaywheel.internal.WheelClock;
import io.delaywheel.internal.lease.Lease;
import io.delaywheel.internal.ledger.Answer;
import io.delaywheel.internal.ledger.Claim;
import io.delaywheel.internal.ledger.ClaimRequest;
import io.delaywheel.internal.ledger.Claimed;
import io.delaywheel.internal.ledger.Ledger;
import io.delaywheel.internal.ledger.Verdict;
import io.delaywheel.spi.DeliveryListener;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the loop knows of one destination, and the one owner of that: others tell it what has happened, and it works
 * out what follows for itself and its shards. Destinations share nothing but the loop's time and memory.
 */
final class DestinationState {

    private static final long MIN_PACE_WAIT_MS = 20;

    private static final Comparator<ShardState> MOST_OVERDUE =
            Comparator.comparingLong(ShardState::headMs).thenComparingLong(ShardState::lastClaim);

    private final long id;
    private final Destination to;
    private final EngineSettings settings;
    private final WheelClock clock;
    private final Availability availability;
    private final Map<Integer, ShardState> shards = new HashMap<>();

    private Operations.Flow flow = Operations.Flow.FREE;
    private long bytesUnderWay;
    private int lastClaimSize;
    private long claims;

    /** The elapsed time before which the destination's rate allows no further claim. */
    private long pacedUntilMs = Long.MIN_VALUE;

    DestinationState(long id, Destination to, EngineSettings settings, WheelClock clock, DeliveryListener listener) {
        this.id = id;
        this.to = to;
        this.settings = settings;
        this.clock = clock;
        this.availability = new Availability(to, settings, clock, listener);
    }

    long id() {
        return id;
    }

    Destination to() {
        return to;
    }

    Operations.Flow flow() {
        return flow;
    }

    Availability availability() {
        return availability;
    }

    long bytesUnderWay() {
        return bytesUnderWay;
    }

    int lastClaimSize() {
        return lastClaimSize;
    }

    /** Whether a pause, a back-off or its rate keeps it from claiming now. */
    boolean isWaiting(long elapsedMs) {
        return flow.paused() || availability.isBackingOff(elapsedMs) || elapsedMs < pacedUntilMs;
    }

    boolean isIdle() {
        return shards.values().stream().allMatch(ShardState::isIdle);
    }

    /** The shards that a claim could start on, the most overdue first and otherwise in turn. */
    List<ShardState> shardsDueBy(long dueMs) {
        List<ShardState> due = new ArrayList<>();
        for (ShardState shard : shards.values()) {
            if (shard.headMs() <= dueMs && !shard.isBusy() && shard.lease().isOpen()) {
                due.add(shard);
            }
        }
        due.sort(MOST_OVERDUE);
        return due;
    }

    /** How long it needs no turn for a head after {@code seenUpToMs}, or for its rate. */
    long idleMs(long seenUpToMs, long nowMs, long elapsedMs) {
        long idleMs = pacedUntilMs > elapsedMs ? pacedUntilMs - elapsedMs : Long.MAX_VALUE;
        for (ShardState shard : shards.values()) {
            if (shard.headMs() > seenUpToMs) {
                idleMs = Math.min(idleMs, shard.headMs() - nowMs);
            }
        }
        return idleMs;
    }

    /** Forgets the heads, which a poll is about to tell anew, and the shards that are lost. */
    void polled(Operations.Flow current) {
        flow = current;
        shards.values().removeIf(shard -> shard.lease().isLost());
        shards.values().forEach(ShardState::polled);
    }

    /** Takes in that a message is due. What was known of its shard under an earlier lease is forgotten. */
    void dueAt(Lease lease, long dueMs) {
        ShardState shard = shardOf(lease);
        if (shard == null) {
            shard = new ShardState(lease);
            shards.put(lease.shard(), shard);
        }
        shard.lowerHead(dueMs);
    }

    void foundEmpty(ShardState shard) {
        shard.clearHead();
    }

    /** Gives a shard its turn in a claim. */
    ClaimRequest.Shard ask(ShardState shard, long elapsedMs) {
        shard.asked(++claims);
        return shard.request(elapsedMs);
    }

    /** Takes in a committed claim, whose messages are now under way. */
    void claimed(Claim claim) {
        long elapsedMs = clock.elapsedMs();
        claim.shards().forEach(report -> requireNonNull(shardOf(report.lease())).claimed(report, elapsedMs));
        for (Claimed message : claim.messages()) {
            requireNonNull(shardOf(message.lease())).started(message.pointer());
            bytesUnderWay += message.bytes();
        }
        lastClaimSize = claim.messages().size();
        Double rate = flow.perSecond();
        if (claim.throttled() && rate != null) {
            // A quarter of the time between two messages, so that waking a little early loses little.
            pacedUntilMs = elapsedMs + Math.max(MIN_PACE_WAIT_MS, Math.min(Ledger.RATE_CREDIT_MS, (long) (250 / rate)));
        }
    }

    /** Takes in the answers on all messages of one claim: their keys go on, or are held if they failed. */
    void answered(List<Answer> answers) {
        boolean anyAcknowledged = false;
        List<Answer> retries = new ArrayList<>();
        for (Answer answer : answers) {
            bytesUnderWay -= answer.message().bytes();
            anyAcknowledged |= answer.verdict() == Verdict.DELETE;
            ShardState shard = shardOf(answer.message().lease());
            if (shard != null) {
                shard.ended(answer.pointer());
                if (answer.isRetry()) {
                    retries.add(answer);
                } else {
                    shard.release(answer.pointer().keyHash());
                }
            }
        }
        availability.published(
                anyAcknowledged,
                hold(retries),
                retries.isEmpty() ? "" : retries.get(0).reason());
    }

    /** Takes in whether the answer on a message waits for somebody's lock. Its key waits as long. */
    void setUnsettled(Answer answer, boolean waiting) {
        ShardState shard = shardOf(answer.message().lease());
        if (shard != null) {
            shard.setUnsettled(answer.pointer().keyHash(), waiting);
        }
    }

    /** Holds the keys of retries, and returns how many of them had not failed just before. */
    private int hold(List<Answer> retries) {
        Set<Long> keys = new HashSet<>();
        int newlyFailed = 0;
        for (Answer retry : retries) {
            long key = retry.pointer().keyHash();
            ShardState shard = requireNonNull(shardOf(retry.message().lease()));
            if (keys.add(key) && shard.holdFailed(key, clock.elapsedMs(), settings)) {
                newlyFailed++;
            }
        }
        return newlyFailed;
    }

    private @Nullable ShardState shardOf(Lease lease) {
        ShardState shard = shards.get(lease.shard());
        return shard != null && shard.lease().equals(lease) ? shard : null;
    }
}
