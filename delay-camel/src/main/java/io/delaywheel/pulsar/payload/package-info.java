/** Turns values and received Pulsar messages into what the wheel stores. */
@NullMarked
package io.delaywheel.pulsar.payload;

import org.jspecify.annotations.NullMarked;
