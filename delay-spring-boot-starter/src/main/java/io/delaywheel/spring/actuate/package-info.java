/** Wires meters, tracing, health and the actuator endpoint. Each part is there if its library is. */
@NullMarked
package io.delaywheel.spring.actuate;

import org.jspecify.annotations.NullMarked;
