/** Counts the bytes that intake and the compacted readers hold. */
@NullMarked
package io.delaywheel.pulsar.internal.memory;

import org.jspecify.annotations.NullMarked;
