package io.delaywheel.benchmarks.app;

import io.delaywheel.benchmarks.rig.Job;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Schedules messages in bulk, and answers with the seconds that it took.
 *
 * @param first the number of the first message
 * @param spreadMillis due times lie at random from {@code dueMillis} to this much later
 * @param keys how many keys the messages take in turn, or 0 for none
 */
public record Load(String topic, int first, int count, long dueMillis, long spreadMillis, int keys)
        implements Job<Subject, Double> {

    private static final int THREADS = 3;
    private static final int BATCH = 5_000;

    /** Messages numbered from 0, without keys, all due at one instant. */
    public static Load at(String topic, int count, long dueMillis) {
        return new Load(topic, 0, count, dueMillis, 0, 0);
    }

    @Override
    public Double run(Subject subject) throws Exception {
        return Parallel.run(THREADS, batches(), batch -> subject.scheduleAll(batch(batch)));
    }

    /** As {@link #run}, for a caller that stores each batch itself. */
    public double feed(Consumer<List<Probe>> store) throws Exception {
        return Parallel.run(THREADS, batches(), batch -> store.accept(batch(batch)));
    }

    private int batches() {
        return (count + BATCH - 1) / BATCH;
    }

    private List<Probe> batch(int batch) {
        int from = first + batch * BATCH;
        SplittableRandom random = new SplittableRandom(from);
        return IntStream.range(from, Math.min(from + BATCH, first + count))
                .mapToObj(number -> new Probe(
                        topic,
                        number,
                        dueMillis + random.nextLong(spreadMillis + 1),
                        keys == 0 ? null : "key-" + number % keys))
                .toList();
    }
}
