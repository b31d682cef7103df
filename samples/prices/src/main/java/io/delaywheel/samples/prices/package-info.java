/** Scheduled price changes, and a board of current prices. Start with {@link io.delaywheel.samples.prices.Prices}. */
@NullMarked
package io.delaywheel.samples.prices;

import org.jspecify.annotations.NullMarked;
