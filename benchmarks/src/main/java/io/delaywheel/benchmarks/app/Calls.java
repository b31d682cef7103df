package io.delaywheel.benchmarks.app;

import io.delaywheel.benchmarks.rig.Job;

/** Schedules messages one call at a time, as fast as the threads can, and answers with the seconds that it took. */
public record Calls(String topic, int first, int count, long delayMillis, int threads, Shape shape)
        implements Job<Subject, Double> {

    @Override
    public Double run(Subject subject) throws Exception {
        return Parallel.run(
                threads,
                count,
                index -> subject.schedule(
                        new Probe(topic, first + index, System.currentTimeMillis() + delayMillis, shape)));
    }
}
