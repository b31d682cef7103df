package io.delaywheel.benchmarks.app;

import io.delaywheel.benchmarks.rig.Job;

/** Calls {@link Subject#hold}, and answers with the time at which it was done, in epoch milliseconds. */
public record Hold(String topic, boolean held) implements Job<Subject, Long> {

    @Override
    public Long run(Subject subject) {
        subject.hold(topic, held);
        return System.currentTimeMillis();
    }
}
