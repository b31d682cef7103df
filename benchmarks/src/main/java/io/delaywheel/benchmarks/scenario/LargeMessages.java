package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.app.ClientMemory;
import io.delaywheel.benchmarks.app.Load;
import io.delaywheel.benchmarks.app.Shape;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** One message of 5 MB for each of 120 topics, all due as the window starts, under an in-flight limit of 16 MB. */
final class LargeMessages implements Isolation.Neighbour {

    private static final int TRIAL = 6;

    private final Bench bench;
    private final Arrivals arrivals;
    private final int topics;
    private double loadSeconds;
    private long dueMillis;
    private CompletableFuture<Double> clientMemory = new CompletableFuture<>();

    private LargeMessages(Bench bench, Arrivals arrivals, int topics) {
        this.bench = bench;
        this.arrivals = arrivals;
        this.topics = topics;
    }

    static void run(Bench bench) throws Exception {
        int topics = bench.scaled(120, 6);
        bench.record("topics", topics);
        try (Arrivals arrivals = new Arrivals(bench.client(), bench.newTopic(), topics, topics)) {
            Isolation.measure(bench, new LargeMessages(bench, arrivals, topics), "delay.max-in-flight-size=16MB");
        }
    }

    /** A few such messages warm their path, and show how long the load will take. */
    @Override
    public void prepare(Wheel wheel) throws IOException {
        try (Arrivals trial = bench.listen(TRIAL)) {
            Load load = Load.at(trial.topic(), TRIAL, System.currentTimeMillis());
            loadSeconds = wheel.call(load.shaped(Shape.LARGE)) * topics / TRIAL;
            wheel.await(trial, TRIAL);
        }
    }

    @Override
    public long arrive(Wheel wheel) {
        dueMillis = Isolation.soon() + 2_000 + (long) (loadSeconds * 1_500);
        wheel.call(Load.at(arrivals.topic(), topics, dueMillis).over(topics).shaped(Shape.LARGE));
        if (Isolation.soon() > dueMillis) {
            throw new IllegalStateException("The large messages were not stored before their due time. Run it again.");
        }
        clientMemory = wheel.app().submit(new ClientMemory(dueMillis + Isolation.windowMillis(bench)));
        return dueMillis;
    }

    @Override
    public void check(Wheel wheel) {
        bench.record("client_peak_mb", wheel.await("Watching the client's memory", clientMemory));
        wheel.await(arrivals, topics);
        bench.record("last_large_ms", arrivals.lastMillis() - dueMillis);
    }
}
