package io.delaywheel.internal.ledger;

import io.delaywheel.Destination;
import io.delaywheel.internal.lease.Lease;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * What a claim may take from one destination.
 *
 * @param quota the most messages from each shard
 * @param streams where the streams of its shards stand; none outside exactly-once mode
 */
public record ClaimRequest(
        long destination,
        Destination to,
        List<Shard> shards,
        int quota,
        Room room,
        Map<Integer, StreamPosition> streams) {

    /** The most pointers of held keys that a claim steps over. What lies behind more than this waits with them. */
    public static final int MAX_STEPPED_OVER = 100_000;

    /**
     * The memory that its messages may take.
     *
     * @param firstBytes the same for the first alone, which may be more
     */
    public record Room(long bytes, long firstBytes) {}

    /** Why a key is not like the others. */
    public enum KeyState {
        /** It is in a batch, and a key is in one batch at a time. */
        UNDER_WAY,
        /** It waits after a failure, or for a lock. */
        HELD,
        /** It was held and may be tried again. */
        RETRY
    }

    /**
     * One shard of the destination.
     *
     * @param steppedOver how many pointers the last claim stepped over
     */
    public record Shard(Lease lease, Floor floor, int steppedOver, Map<Long, KeyState> keys, Set<UUID> idsUnderWay) {

        /** How many pointers to read so as to get past the held ones, fill a quota and see the next head. */
        public int readLimit(int quota) {
            return readLimit(quota, steppedOver);
        }

        int readLimit(int quota, int toStepOver) {
            return Math.min(2 * toStepOver, MAX_STEPPED_OVER) + idsUnderWay.size() + quota + 1;
        }
    }

    public ClaimRequest with(Map<Integer, StreamPosition> positions) {
        return new ClaimRequest(destination, to, shards, quota, room, positions);
    }

    public List<Lease> leases() {
        return shards.stream().map(Shard::lease).toList();
    }
}
