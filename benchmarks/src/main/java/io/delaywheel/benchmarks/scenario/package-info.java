/** The scenarios, which run in the driver's JVM beside the consumer. */
@NullMarked
package io.delaywheel.benchmarks.scenario;

import org.jspecify.annotations.NullMarked;
