/** Starts and stops delivery, intake and the background checks with the application. */
@NullMarked
package io.delaywheel.spring.internal.lifecycle;

import org.jspecify.annotations.NullMarked;
