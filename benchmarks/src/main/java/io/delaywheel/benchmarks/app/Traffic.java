package io.delaywheel.benchmarks.app;

import io.delaywheel.benchmarks.rig.Job;
import io.delaywheel.benchmarks.rig.Processes;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Live traffic: one call a message at a steady rate, with random delays from one second up. It first stores in bulk
 * what such traffic would have left pending, so messages fall due at the full rate from {@code startMillis} on. It
 * numbers its messages from 0.
 */
public record Traffic(String topic, int perSecond, long startMillis, long endMillis, long maxDelayMillis, Shape shape)
        implements Job<Subject, Traffic.Sent> {

    private static final long MIN_DELAY_MILLIS = 1_000;
    private static final long TAIL_MILLIS = 1_500;
    private static final int THREADS = 16;
    private static final Set<String> STOPPED = ConcurrentHashMap.newKeySet();

    /**
     * What was sent.
     *
     * @param perSecond the rate of calls that was reached
     */
    public record Sent(int count, double perSecond) {}

    /** Ends the traffic of a topic before its time. */
    public record Stop(String topic) implements Job<Subject, Boolean> {
        @Override
        public Boolean run(Subject subject) {
            return STOPPED.add(topic);
        }
    }

    /** An upper bound of the number of messages. */
    public int most() {
        return calls(endMillis - startMillis + maxDelayMillis);
    }

    @Override
    public Sent run(Subject subject) throws Exception {
        List<Probe> pending = new ArrayList<>();
        for (int index = -calls(maxDelayMillis); index < 0; index++) {
            long due = due(callTime(index), index);
            if (due >= startMillis) {
                pending.add(new Probe(topic, pending.size(), due, shape));
            }
        }
        subject.scheduleAll(pending);
        AtomicInteger numbers = new AtomicInteger(pending.size());
        Parallel.run(THREADS, calls(endMillis - startMillis), index -> {
            if (!STOPPED.contains(topic)) {
                Processes.sleepUntil(callTime(index));
                long due = due(System.currentTimeMillis(), index);
                subject.schedule(new Probe(topic, numbers.getAndIncrement(), due, shape));
            }
        });
        double seconds = (System.currentTimeMillis() - startMillis) / 1e3;
        return new Sent(numbers.get(), (numbers.get() - pending.size()) / seconds);
    }

    private int calls(long millis) {
        return Math.toIntExact(millis * perSecond / 1000);
    }

    private long callTime(int index) {
        return startMillis + index * 1000L / perSecond;
    }

    /** What would fall due long after the end is brought forward, so that no run waits idly for it. */
    private long due(long nowMillis, int index) {
        long delay = new SplittableRandom(index).nextLong(MIN_DELAY_MILLIS, maxDelayMillis + 1);
        long latest = Math.max(nowMillis, endMillis) + TAIL_MILLIS + delay % 1_000;
        return Math.min(nowMillis + delay, latest);
    }
}
