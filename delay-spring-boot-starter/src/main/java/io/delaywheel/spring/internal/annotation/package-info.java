/** Parses {@code @DelayedSend} and {@code @CancelDelayed} at start-up, and runs them after a method. */
@NullMarked
package io.delaywheel.spring.internal.annotation;

import org.jspecify.annotations.NullMarked;
