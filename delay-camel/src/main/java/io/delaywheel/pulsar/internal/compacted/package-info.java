/** Reads a compacted topic to its end, and keeps the latest write of each key. */
@NullMarked
package io.delaywheel.pulsar.internal.compacted;

import org.jspecify.annotations.NullMarked;
