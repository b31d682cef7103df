/** Moves delayed messages from a topic into the wheel. */
@NullMarked
package io.delaywheel.pulsar.internal.intake;

import org.jspecify.annotations.NullMarked;
