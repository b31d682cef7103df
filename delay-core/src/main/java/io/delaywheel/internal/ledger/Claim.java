package io.delaywheel.internal.ledger;

import io.delaywheel.Operations;
import io.delaywheel.internal.lease.Lease;
import io.delaywheel.spi.Delivery;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a committed claim has done for one destination.
 *
 * @param atMs the database's time when it began
 * @param flow the destination's pause and rate. A paused one is not read.
 * @param messages the messages to publish, each key's in order; there may be none
 * @param expired the messages that were too late, and have ended
 * @param unreadable the messages that could not be decoded, and are parked
 * @param throttled whether the destination's rate held messages back
 * @param refusedBytes the memory that its most overdue message needs, if it had less; otherwise zero
 * @param streams where the streams of an exactly-once destination stand now, by shard
 */
public record Claim(
        long atMs,
        Operations.Flow flow,
        List<Claimed> messages,
        List<Claimed> expired,
        List<Unreadable> unreadable,
        List<ShardReport> shards,
        boolean throttled,
        long refusedBytes,
        Map<Integer, StreamPosition> streams) {

    /** A message without the parts that could not be decoded. */
    public record Unreadable(Delivery delivery, String fault) {}

    /**
     * What a claim saw of one shard.
     *
     * @param nextHeadMs the due time of the next pointer worth claiming
     * @param stalledFromMs the earliest due time that waits for a hold, a lock or a cascade
     * @param barred whether some of that waits for something other than its key
     * @param picked how many pointers it went for
     * @param steppedOver how many it passed because of their key
     * @param queued how many of those wait for a message that is under way
     * @param queuedFromMs the earliest due time among the queued ones
     * @param lockedKeys the keys whose next message is locked by somebody's open transaction
     * @param goneKeys the keys of the request that have no due pointer any more
     */
    public record ShardReport(
            Lease lease,
            Floor floor,
            long nextHeadMs,
            long stalledFromMs,
            boolean barred,
            int picked,
            int steppedOver,
            int queued,
            long queuedFromMs,
            Set<Long> lockedKeys,
            Set<Long> goneKeys) {}
}
