/** The methods that have {@code @LatestValueListener}: how they are found, checked and run. */
@NullMarked
package io.delaywheel.spring.internal.listener;

import org.jspecify.annotations.NullMarked;
