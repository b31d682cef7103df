package io.delaywheel.benchmarks.app;

import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayId;
import io.delaywheel.benchmarks.rig.Job;
import io.delaywheel.benchmarks.rig.Processes;
import io.delaywheel.benchmarks.rig.Sample;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Jobs that cancel, for Delaywheel only. Each fails on any answer but {@code CANCELLED}. */
public final class Cancels {

    private Cancels() {}

    private static void cancel(DelaywheelSubject wheel, DelayId id) {
        CancelOutcome outcome = wheel.template().cancel(id);
        if (outcome != CancelOutcome.CANCELLED) {
            throw new IllegalStateException("The cancel of the pending message " + id + " answered " + outcome);
        }
    }

    /** Ids of pending messages. */
    public record Ids(List<String> ids) {}

    /** Runs a load, and answers with the id of every {@code step}-th message. */
    public record SampledLoad(Load load, int step) implements Job<Subject, Ids> {
        @Override
        public Ids run(Subject subject) throws Exception {
            Queue<String> sample = new ConcurrentLinkedQueue<>();
            load.feed(probes -> {
                List<DelayId> ids = ((DelaywheelSubject) subject).store(probes);
                for (int i = 0; i < ids.size(); i += step) {
                    sample.add(ids.get(i).toString());
                }
            });
            return new Ids(List.copyOf(sample));
        }
    }

    /** The latency of cancels, and the ids of the messages that took the cancelled ones' places. */
    public record Timing(double medianMillis, double p99Millis, List<String> replacements) {}

    /** Times one cancel after another, each with its commit. After each it schedules a new message, untimed. */
    public record Timed(String topic, List<String> ids, long newDueMillis) implements Job<Subject, Timing> {
        @Override
        public Timing run(Subject subject) {
            DelaywheelSubject wheel = (DelaywheelSubject) subject;
            List<Double> millis = new ArrayList<>();
            List<String> replacements = new ArrayList<>();
            for (String id : ids) {
                long start = System.nanoTime();
                cancel(wheel, DelayId.of(id));
                millis.add((System.nanoTime() - start) / 1e6);
                replacements.add(wheel.store(new Probe(topic, 0, newDueMillis, Shape.BARE))
                        .toString());
            }
            Sample sample = Sample.of(millis);
            return new Timing(sample.median(), sample.percentile(0.99), replacements);
        }
    }

    /** Runs a load, then cancels all of it by id, and answers with the seconds that the cancels took. */
    public record LoadAndCancel(Load load) implements Job<Subject, Double> {

        private static final int PER_TRANSACTION = 500;

        @Override
        public Double run(Subject subject) throws Exception {
            DelaywheelSubject wheel = (DelaywheelSubject) subject;
            List<DelayId> ids = Collections.synchronizedList(new ArrayList<>());
            load.feed(probes -> ids.addAll(wheel.store(probes)));
            return Parallel.run(4, (ids.size() + PER_TRANSACTION - 1) / PER_TRANSACTION, batch -> {
                int from = batch * PER_TRANSACTION;
                wheel.inTransaction(() -> {
                    for (int i = from; i < Math.min(from + PER_TRANSACTION, ids.size()); i++) {
                        cancel(wheel, ids.get(i));
                    }
                });
            });
        }
    }

    /** At a steady rate, schedules a half-hour time-out and cancels the one of five seconds before. */
    public record Churn(String topic, int perSecond, long startMillis, long endMillis) implements Job<Subject, Long> {
        @Override
        public Long run(Subject subject) throws Exception {
            DelaywheelSubject wheel = (DelaywheelSubject) subject;
            Queue<DelayId> open = new ConcurrentLinkedQueue<>();
            int count = Math.toIntExact((endMillis - startMillis) * perSecond / 1000);
            Parallel.run(8, count, index -> {
                long now = startMillis + index * 1000L / perSecond;
                Processes.sleepUntil(now);
                open.add(wheel.store(
                        new Probe(topic, index, now + Duration.ofMinutes(30).toMillis(), Shape.BARE)));
                if (index >= 5 * perSecond) {
                    cancel(wheel, open.remove());
                }
            });
            open.forEach(id -> cancel(wheel, id));
            return (long) count;
        }
    }
}
