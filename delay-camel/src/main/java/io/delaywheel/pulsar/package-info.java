/** Reads compacted topics without stale values. Start at {@link io.delaywheel.pulsar.CompactedConsumerTemplate}. */
@NullMarked
package io.delaywheel.pulsar;

import org.jspecify.annotations.NullMarked;
