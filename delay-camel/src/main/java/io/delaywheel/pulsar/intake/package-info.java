/** Takes the delayed messages of unchanged Pulsar producers into the wheel. */
@NullMarked
package io.delaywheel.pulsar.intake;

import org.jspecify.annotations.NullMarked;
