/** Opens the producers of the re-push, and sends due messages through them in order. */
@NullMarked
package io.delaywheel.pulsar.internal.publish;

import org.jspecify.annotations.NullMarked;
