/** Camel routes that schedule, move, cancel and receive reminders. */
@NullMarked
package io.delaywheel.samples.route;

import org.jspecify.annotations.NullMarked;
