/** The meters and the observation of a send. */
@NullMarked
package io.delaywheel.spring.internal.metrics;

import org.jspecify.annotations.NullMarked;
