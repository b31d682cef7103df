/** The loop, its gate and the state of each destination. It has no SQL and no connection. */
@NullMarked
package io.delaywheel.internal.delivery;

import org.jspecify.annotations.NullMarked;
