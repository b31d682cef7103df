/** Servers and child processes, for the benchmarks and the fault harness alike. */
@NullMarked
package io.delaywheel.benchmarks.rig;

import org.jspecify.annotations.NullMarked;
