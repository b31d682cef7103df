/** A real Pulsar broker for tests, started from Maven artifacts in a JVM of its own. */
@NullMarked
package io.delaywheel.test.broker;

import org.jspecify.annotations.NullMarked;
