/** What runs in a benchmark's application JVM: the measured systems and the jobs that load them. */
@NullMarked
package io.delaywheel.benchmarks.app;

import org.jspecify.annotations.NullMarked;
