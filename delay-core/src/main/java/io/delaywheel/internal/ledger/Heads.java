package io.delaywheel.internal.ledger;

import io.delaywheel.Destination;
import io.delaywheel.Operations;
import io.delaywheel.internal.wheel.Level;
import java.util.List;

/**
 * The near end of the finest level in an owner's shards.
 *
 * @param destinations every destination with pointers on that level, whoever owns them
 * @param shards the heads of those that are not paused
 */
public record Heads(List<Active> destinations, List<Fine> shards) {

    /** Stands for a due time where there is no pointer. */
    public static final long NONE = Long.MAX_VALUE;

    /** A destination with pointers on the finest level. */
    public record Active(long id, Destination to, Operations.Flow flow) {}

    /** The earliest due time of a destination's shard on the finest level. */
    public record Fine(long destination, int shard, long dueMs) {}

    /** The earliest due time of a shard on a coarse level. */
    public record Coarse(Level level, int shard, long dueMs) {}
}
