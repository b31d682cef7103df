package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.app.Load;
import io.delaywheel.benchmarks.app.Parallel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.apache.pulsar.client.api.PulsarClient;

/** A healthy topic beside 10,000 others. */
final class Crowds {

    private static final long MINUTE = 60_000;
    private static final long DAY = Duration.ofDays(1).toMillis();
    private static final int CREATING_THREADS = 32;

    private Crowds() {}

    static int topics(Bench bench) {
        return bench.scaled(10_000, 20);
    }

    /** The prefix of new topics that the broker refuses. */
    static String newDeadTopic(Bench bench) {
        return Broker.MISSING_NAMESPACE + "/" + bench.newTopic();
    }

    /** Each has an overdue message. */
    static void dead(Bench bench) throws Exception {
        int topics = topics(bench);
        String dead = newDeadTopic(bench);
        bench.record("topics", topics);
        Isolation.measure(bench, new Isolation.Neighbour() {
            @Override
            public long arrive(Wheel wheel) {
                wheel.call(Load.at(dead, topics, System.currentTimeMillis()).over(topics));
                return Isolation.soon();
            }

            @Override
            public void check(Wheel wheel) {
                wheel.requireStored(dead, topics);
            }
        });
    }

    /** Each has one message on the finest level, for which a producer may be opened, and one that is a day or more off. */
    static void live(Bench bench) throws Exception {
        int topics = topics(bench);
        String live = bench.newTopic();
        bench.record("topics", topics);
        try {
            create(bench, Load.topicNames(live, topics));
            Isolation.measure(bench, new Isolation.Neighbour() {
                private long nearMillis;

                @Override
                public long arrive(Wheel wheel) {
                    wheel.call(Load.at(live, topics, System.currentTimeMillis() + DAY)
                            .spread(30 * DAY)
                            .over(topics));
                    // The last millisecond of the finest level, which is 1 to 2 minutes off.
                    nearMillis = (System.currentTimeMillis() / MINUTE + 2) * MINUTE - 1;
                    wheel.call(Load.at(live, topics, nearMillis).over(topics));
                    return Isolation.soon();
                }

                @Override
                public void check(Wheel wheel) {
                    long stored = wheel.database().messagesFor(live);
                    long least = System.currentTimeMillis() < nearMillis ? 2L * topics : topics;
                    if (stored < least) {
                        throw new IllegalStateException("Only " + stored + " of " + least + " messages still wait.");
                    }
                }
            });
        } finally {
            bench.discardBrokers();
        }
    }

    /** A live topic exists already. The broker's work of making one would be counted against the wheel. */
    private static void create(Bench bench, List<String> topics) throws InterruptedException, ExecutionException {
        PulsarClient client = bench.client();
        bench.say("creating " + topics.size() + " topics");
        Parallel.run(
                CREATING_THREADS,
                topics.size(),
                index -> client.newProducer().topic(topics.get(index)).create().close());
    }
}
