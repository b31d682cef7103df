/** Makes the next attempt at a received message. */
@NullMarked
package io.delaywheel.spring.internal.retry;

import org.jspecify.annotations.NullMarked;
