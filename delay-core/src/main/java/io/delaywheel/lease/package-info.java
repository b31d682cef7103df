/** Who owns which shard. Internal. */
@NullMarked
package io.delaywheel.lease;

import org.jspecify.annotations.NullMarked;
