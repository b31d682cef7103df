/** The geometry of the wheel: which level and which shard a message belongs to. Internal. */
@NullMarked
package io.delaywheel.wheel;

import org.jspecify.annotations.NullMarked;
