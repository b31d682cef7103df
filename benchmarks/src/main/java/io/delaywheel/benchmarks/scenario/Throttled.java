package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.app.Load;
import java.io.IOException;

/** A topic that the broker limits to 200 messages a second, whose burst falls due as the window starts. */
final class Throttled implements Isolation.Neighbour {

    private static final int PER_SECOND = 200;

    private final Bench bench;
    private final String namespace;
    private final Arrivals arrivals;
    private final int count;
    private long dueMillis;

    private Throttled(Bench bench, String namespace, Arrivals arrivals, int count) {
        this.bench = bench;
        this.namespace = namespace;
        this.arrivals = arrivals;
        this.count = count;
    }

    static void run(Bench bench) throws Exception {
        int count = bench.scaled(20_000, 2_000);
        String namespace = "public/" + bench.newTopic();
        bench.admin().createNamespace(namespace);
        bench.admin().limitPublishRate(namespace, PER_SECOND);
        bench.record("messages", count);
        try (Arrivals arrivals = new Arrivals(bench.client(), namespace + "/throttled", count)) {
            Isolation.measure(bench, new Throttled(bench, namespace, arrivals, count));
        }
    }

    @Override
    public long arrive(Wheel wheel) {
        dueMillis = Isolation.soon() + 2_000;
        wheel.call(Load.at(arrivals.topic(), count, dueMillis));
        return Math.max(dueMillis, Isolation.soon());
    }

    /** Its own rate shows that the limit was in force, and that the topic was not starved for the others' sake. */
    @Override
    public void check(Wheel wheel) throws IOException {
        bench.record("throttled_per_second", arrivals.distinct() * 1e3 / (System.currentTimeMillis() - dueMillis));
        bench.admin().removePublishRate(namespace);
        wheel.await(arrivals, count);
    }
}
