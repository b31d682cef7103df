/** Calls the application's interceptor and listener beans, and publishes its events. */
@NullMarked
package io.delaywheel.spring.internal.callbacks;

import org.jspecify.annotations.NullMarked;
