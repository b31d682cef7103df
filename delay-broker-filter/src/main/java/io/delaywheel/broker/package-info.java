/** The broker's half of intake. It runs inside Pulsar and depends on nothing else of Delaywheel. */
@NullMarked
package io.delaywheel.broker;

import org.jspecify.annotations.NullMarked;
