/** Whether a broker is there at all. Internal: it may change. */
@NullMarked
package io.delaywheel.pulsar.internal.presence;

import org.jspecify.annotations.NullMarked;
