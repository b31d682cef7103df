/** Which instance owns which shard. */
@NullMarked
package io.delaywheel.internal.lease;

import org.jspecify.annotations.NullMarked;
