/** Exactly-once mode, with all of its state. */
@NullMarked
package io.delaywheel.internal.delivery.once;

import org.jspecify.annotations.NullMarked;
