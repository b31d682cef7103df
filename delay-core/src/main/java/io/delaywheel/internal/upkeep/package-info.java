/** Work beside the delivery loop: the cascade and the sweeping of stale pointers. */
@NullMarked
package io.delaywheel.internal.upkeep;

import org.jspecify.annotations.NullMarked;
