package io.delaywheel.benchmarks.app;

import io.delaywheel.benchmarks.rig.Job;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Schedules messages in bulk, and answers with the seconds that it took.
 *
 * @param topics how many topics the messages take in turn; more than one have {@code topic} as their prefix
 * @param first the number of the first message
 * @param spreadMillis due times lie at random from {@code dueMillis} to this much later
 */
public record Load(String topic, int topics, int first, int count, long dueMillis, long spreadMillis, Shape shape)
        implements Job<Subject, Double> {

    private static final int THREADS = 3;
    private static final int BATCH = 5_000;

    /** Bare messages for one topic, numbered from 0, all due at one instant. */
    public static Load at(String topic, int count, long dueMillis) {
        return new Load(topic, 1, 0, count, dueMillis, 0, Shape.BARE);
    }

    public Load from(int number) {
        return new Load(topic, topics, number, count, dueMillis, spreadMillis, shape);
    }

    public Load spread(long millis) {
        return new Load(topic, topics, first, count, dueMillis, millis, shape);
    }

    public Load shaped(Shape other) {
        return new Load(topic, topics, first, count, dueMillis, spreadMillis, other);
    }

    public Load over(int manyTopics) {
        return new Load(topic, manyTopics, first, count, dueMillis, spreadMillis, shape);
    }

    /** The topics of a load with this prefix. */
    public static List<String> topicNames(String topic, int topics) {
        return topics == 1
                ? List.of(topic)
                : IntStream.range(0, topics)
                        .mapToObj(index -> topic + "-" + index)
                        .toList();
    }

    @Override
    public Double run(Subject subject) throws Exception {
        List<String> names = topicNames(topic, topics);
        return Parallel.run(THREADS, batches(), batch -> subject.scheduleAll(batch(batch, names)));
    }

    /** As {@link #run}, for a caller that stores each batch itself. */
    public double feed(Consumer<List<Probe>> store) throws Exception {
        List<String> names = topicNames(topic, topics);
        return Parallel.run(THREADS, batches(), batch -> store.accept(batch(batch, names)));
    }

    private int batchSize() {
        return shape == Shape.LARGE ? 1 : BATCH;
    }

    private int batches() {
        return (count + batchSize() - 1) / batchSize();
    }

    private List<Probe> batch(int batch, List<String> names) {
        int from = first + batch * batchSize();
        SplittableRandom random = new SplittableRandom(from);
        return IntStream.range(from, Math.min(from + batchSize(), first + count))
                .mapToObj(number -> new Probe(
                        names.get(number % topics), number, dueMillis + random.nextLong(spreadMillis + 1), shape))
                .toList();
    }
}
