/** What the endpoints run: the producer of {@code delay:} and the consumer of {@code compacted:}. */
@NullMarked
package io.delaywheel.camel.internal;

import org.jspecify.annotations.NullMarked;
