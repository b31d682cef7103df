package io.delaywheel.internal.ledger;

import io.delaywheel.Destination;
import io.delaywheel.internal.lease.Lease;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * What one claim may take.
 *
 * @param quota the most messages from each shard
 * @param maxBytes the memory that they may take; the first always fits, so that none is too large to leave
 * @param paced whether the destination has a rate, whose budget has the last word
 */
public record ClaimRequest(
        long destination, Destination to, List<Shard> shards, int quota, long maxBytes, boolean paced) {

    /** The most pointers of held keys that a claim steps over. What lies behind more than this waits with them. */
    public static final int MAX_STEPPED_OVER = 100_000;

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
    public record Shard(Lease lease, int steppedOver, Map<Long, KeyState> keys, Set<UUID> idsUnderWay) {

        /** How many pointers to read so as to get past the held ones, fill a quota and see the next head. */
        public int readLimit(int quota) {
            return readLimit(quota, steppedOver);
        }

        int readLimit(int quota, int toStepOver) {
            return Math.min(2 * toStepOver, MAX_STEPPED_OVER) + idsUnderWay.size() + quota + 1;
        }
    }

    public List<Lease> leases() {
        return shards.stream().map(Shard::lease).toList();
    }
}
