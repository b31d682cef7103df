/** What Actuator serves: the {@code delay} endpoint, its dashboard and the health indicator. */
@NullMarked
package io.delaywheel.spring.internal.endpoint;

import org.jspecify.annotations.NullMarked;
