/** Moves all messages and series of one wheel into another. */
@NullMarked
package io.delaywheel.internal.move;

import org.jspecify.annotations.NullMarked;
