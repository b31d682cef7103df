/** Puts a wheel together, and starts, steps and stops it. */
@NullMarked
package io.delaywheel.engine;

import org.jspecify.annotations.NullMarked;
