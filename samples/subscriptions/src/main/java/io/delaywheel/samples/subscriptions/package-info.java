/** Monthly renewals, and a daily digest in each customer's zone. */
@NullMarked
package io.delaywheel.samples.subscriptions;

import org.jspecify.annotations.NullMarked;
