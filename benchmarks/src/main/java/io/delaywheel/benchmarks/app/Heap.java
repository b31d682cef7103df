package io.delaywheel.benchmarks.app;

import io.delaywheel.benchmarks.rig.Job;
import java.lang.management.ManagementFactory;

/** Answers with the heap in use after a full collection, in MiB. */
public record Heap() implements Job<Subject, Double> {

    @Override
    public Double run(Subject subject) {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / (1024.0 * 1024);
    }
}
