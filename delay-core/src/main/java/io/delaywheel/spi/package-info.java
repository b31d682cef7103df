/** What a wheel needs from the modules around it, and what it offers to intake. */
@NullMarked
package io.delaywheel.spi;

import org.jspecify.annotations.NullMarked;
