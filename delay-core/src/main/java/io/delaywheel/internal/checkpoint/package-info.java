/** The checkpoints of listeners: their leases, and the transactions that they share with a handler. */
@NullMarked
package io.delaywheel.internal.checkpoint;

import org.jspecify.annotations.NullMarked;
