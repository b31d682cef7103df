/** Checks in the background that a topic will accept a pending message's schema. */
@NullMarked
package io.delaywheel.pulsar.internal.schema;

import org.jspecify.annotations.NullMarked;
