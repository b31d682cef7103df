/** The fault harness: three applications under a seeded workload and faults, and a checker of the promises. */
@NullMarked
package io.delaywheel.benchmarks.faults;

import org.jspecify.annotations.NullMarked;
