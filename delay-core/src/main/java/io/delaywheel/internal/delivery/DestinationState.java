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
import io.delaywheel.internal.ledger.Heads;
import io.delaywheel.internal.ledger.Ledger;
import io.delaywheel.internal.ledger.Verdict;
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
    private final Load load = new Load();
    private final Map<Integer, ShardState> shards = new HashMap<>();

    private Operations.Flow flow;
    private int lastClaimSize;
    private boolean leftSomeBehind;
    private long refusedBytes;
    private long claims;
    private long lastUsedMs;

    /** The elapsed time before which the destination's rate allows no further claim. */
    private long pacedUntilMs = Long.MIN_VALUE;

    /**
     * Its shards at one moment.
     *
     * @param headMs the earliest head of all
     * @param nextMs the earliest head that is still to come
     * @param claimable whether a shard is due and not busy
     * @param retryAtMs the earliest {@link ShardState#retryAtMs()}
     * @param empty whether nothing at all is known to wait or be under way
     */
    record Outlook(long headMs, long nextMs, boolean claimable, long retryAtMs, boolean empty) {}

    DestinationState(Heads.Active found, EngineSettings settings, WheelClock clock, Outages outages) {
        this.id = found.id();
        this.to = found.to();
        this.flow = found.flow();
        this.settings = settings;
        this.clock = clock;
        this.availability = new Availability(to, settings, clock, outages);
        this.lastUsedMs = clock.elapsedMs();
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

    Load load() {
        return load;
    }

    int lastClaimSize() {
        return lastClaimSize;
    }

    /** See {@link Claim#refusedBytes()}. */
    long refusedBytes() {
        return refusedBytes;
    }

    /** Whether its last claim was large, or could not take all that was due. */
    boolean hasBacklog() {
        return leftSomeBehind || lastClaimSize > settings.batchSize() / 4;
    }

    /** The elapsed time at which it last had something waiting or under way. */
    long lastUsedMs() {
        return lastUsedMs;
    }

    /** The elapsed time until which a back-off or its rate keeps it from claiming. */
    long waitsUntilMs() {
        return Math.max(availability.backsOffUntilMs(), pacedUntilMs);
    }

    /** Forgets the shards that are lost, and sums up the others. */
    Outlook review(long nowMs) {
        shards.values().removeIf(shard -> shard.lease().isLost());
        long headMs = Heads.NONE;
        long nextMs = Heads.NONE;
        boolean claimable = false;
        long retryAtMs = Long.MAX_VALUE;
        boolean idle = load.messages() == 0;
        for (ShardState shard : shards.values()) {
            shard.tidy();
            headMs = Math.min(headMs, shard.headMs());
            nextMs = Math.min(nextMs, shard.headMs() > nowMs ? shard.headMs() : Heads.NONE);
            claimable |= shard.headMs() <= nowMs && !shard.isBusy();
            retryAtMs = Math.min(retryAtMs, shard.retryAtMs());
            idle &= shard.isIdle();
        }
        boolean empty = idle && retryAtMs == Long.MAX_VALUE && headMs == Heads.NONE;
        if (!empty) {
            lastUsedMs = clock.elapsedMs();
        }
        return new Outlook(headMs, nextMs, claimable, retryAtMs, empty);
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

    void flows(Operations.Flow current) {
        flow = current;
    }

    /** Gives what is stalled another try. */
    void polled() {
        long elapsedMs = clock.elapsedMs();
        shards.values().forEach(shard -> shard.polled(elapsedMs));
    }

    /** Takes in that pointers may have come unseen. */
    void doubtFloors() {
        shards.values().forEach(ShardState::doubtFloor);
    }

    /**
     * Takes in that a message is due, and tells whether that is earlier than what was known of its shard. What was known
     * under an earlier lease is forgotten.
     *
     * @param isNew whether a poll has found it to have just arrived
     */
    boolean dueAt(Lease lease, long dueMs, boolean isNew) {
        ShardState shard = shardOf(lease);
        if (shard == null) {
            shard = new ShardState(lease);
            shards.put(lease.shard(), shard);
        }
        boolean earlier = dueMs < shard.headMs();
        shard.dueAt(dueMs, isNew);
        return earlier;
    }

    void foundEmpty(ShardState shard) {
        shard.foundEmpty();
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
            load.add(message);
        }
        flow = claim.flow();
        lastClaimSize = claim.messages().size();
        leftSomeBehind = claim.shards().stream().anyMatch(report -> report.nextHeadMs() <= claim.atMs());
        refusedBytes = claim.refusedBytes();
        availability.acceptedByDatabase();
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
            load.remove(answer.message());
            anyAcknowledged |= answer.verdict() == Verdict.DELETE;
            ShardState shard = shardOf(answer.message().lease());
            if (shard != null) {
                shard.ended(answer.pointer(), answer.isRetry());
                if (answer.isRetry()) {
                    retries.add(answer);
                }
            }
        }
        lastUsedMs = clock.elapsedMs();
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
