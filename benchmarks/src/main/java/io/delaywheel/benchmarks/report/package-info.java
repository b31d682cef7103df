/** Results as JSON, tables and a chart. */
@NullMarked
package io.delaywheel.benchmarks.report;

import org.jspecify.annotations.NullMarked;
