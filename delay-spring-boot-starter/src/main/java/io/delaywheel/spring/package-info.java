/** What a Spring application uses: the annotations, {@link io.delaywheel.spring.DelayTemplate} and the events. */
@NullMarked
package io.delaywheel.spring;

import org.jspecify.annotations.NullMarked;
