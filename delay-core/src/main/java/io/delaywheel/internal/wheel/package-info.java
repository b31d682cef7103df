/** Levels and pointers: no clock, thread, SQL or row address. */
@NullMarked
package io.delaywheel.internal.wheel;

import org.jspecify.annotations.NullMarked;
