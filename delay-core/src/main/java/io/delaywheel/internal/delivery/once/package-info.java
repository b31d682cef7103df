/**
 * Exactly-once mode, with all of its state.
 *
 * <p>Each destination and shard has a producer name of its own in {@code delay_stream}, made of the wheel's random id,
 * the shard and a random ending. A claim stores the partition and sequence id of each message in the same commit.
 * While any stamped message is undeleted, the shard replays those first and stamps nothing new. Replays go unbatched,
 * because the broker drops a whole batch whose first id it has seen. A broker that is ahead of the database is met
 * with a new name.
 *
 * <p>A stamp for a partition that no longer exists is void, and its message is stamped anew after the replays. On a
 * topic that allows too few producers, shards take turns: each closes its producers when it has published.
 */
@NullMarked
package io.delaywheel.internal.delivery.once;

import org.jspecify.annotations.NullMarked;
