/**
 * Work beside the delivery loop: the cascade and the sweeping of stale pointers.
 *
 * <p>Placement is a pure function of the time and the due time, and a cascade is placement again. A slot moves down at
 * least one of its lengths ahead of time, 2,000 pointers a transaction. While it has time in hand it rests as long as
 * it works.
 *
 * <p>A cancel or a move leaves the old pointer where it is and notes it in {@code delay_stale_pointer}, because a
 * caller's open transaction must not stand in a cascade's way. The shard's owner removes both within about a second,
 * and steps over a pointer that the delivery loop is removing just then.
 */
@NullMarked
package io.delaywheel.internal.upkeep;

import org.jspecify.annotations.NullMarked;
