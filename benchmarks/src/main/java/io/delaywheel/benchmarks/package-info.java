/** The entry point of the benchmarks. */
@NullMarked
package io.delaywheel.benchmarks;

import org.jspecify.annotations.NullMarked;
