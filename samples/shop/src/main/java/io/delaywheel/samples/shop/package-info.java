/** A shop that closes the orders which are not paid in time. Start with {@link io.delaywheel.samples.shop.Orders}. */
@NullMarked
package io.delaywheel.samples.shop;

import org.jspecify.annotations.NullMarked;
