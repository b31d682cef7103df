/** What a wheel needs from the modules around it, and the rules for text that they share. */
@NullMarked
package io.delaywheel.spi;

import org.jspecify.annotations.NullMarked;
