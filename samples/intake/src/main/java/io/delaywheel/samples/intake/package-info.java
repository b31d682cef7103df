/** Intake as a service of its own, for teams that have no Spring application. */
@NullMarked
package io.delaywheel.samples.intake;

import org.jspecify.annotations.NullMarked;
