/** Door signs that change when a booking starts. Start with {@link io.delaywheel.samples.integration.RoomFlows}. */
@NullMarked
package io.delaywheel.samples.integration;

import org.jspecify.annotations.NullMarked;
