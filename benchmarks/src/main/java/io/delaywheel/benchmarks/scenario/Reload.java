package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.app.Calls;
import io.delaywheel.benchmarks.app.Load;
import io.delaywheel.benchmarks.app.Shape;
import io.delaywheel.benchmarks.app.Subject;
import io.delaywheel.benchmarks.rig.Child;
import io.delaywheel.benchmarks.rig.Database;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/**
 * How long a fresh message waits behind a large pending set, after whatever holds the index has started again: the
 * application for Delaywheel, the topic for native delay.
 */
final class Reload {

    private static final long HOUR = Duration.ofHours(1).toMillis();
    private static final Duration PATIENCE = Duration.ofMinutes(15);

    private Reload() {}

    static void run(Bench bench) throws IOException {
        int count = bench.scaled(500_000, 1_000);
        Wheel warm = bench.warm();
        try (Arrivals arrivals = bench.listen(count + bench.runs() + 1)) {
            warm.app()
                    .call(Load.at(arrivals.topic(), count, System.currentTimeMillis() + HOUR)
                            .spread(23 * HOUR));
            // Once this one is through, the broker has indexed everything before it.
            sendFresh(warm.app(), arrivals, count);
            arrivals.await(1, PATIENCE);
            for (int run = 0; run < bench.runs(); run++) {
                if (bench.contender().hasDatabase()) {
                    warm.app().close();
                    restart(bench, warm.database(), arrivals, count);
                } else {
                    bench.admin().unload(arrivals.topic());
                    // The topic is ready when it has taken the message, so the client's reconnecting is not counted.
                    int before = sendFresh(warm.app(), arrivals, count);
                    recordWait(bench, arrivals, before, System.currentTimeMillis());
                }
            }
            long kept = bench.contender().hasDatabase()
                    ? warm.database().rows(bench.contender().table())
                    : bench.admin()
                            .subscription(arrivals.topic(), Arrivals.SUBSCRIPTION)
                            .required("msgBacklog")
                            .asLong();
            if (kept < count) {
                throw new IllegalStateException("Only " + kept + " of " + count + " messages are still pending.");
            }
        }
        bench.record("pending", count);
        bench.discardWarm();
    }

    private static void restart(Bench bench, Database database, Arrivals arrivals, int count) throws IOException {
        long launched = System.currentTimeMillis();
        try (Child<Subject> app = bench.start(database, List.of(), List.of())) {
            long ready = System.currentTimeMillis();
            recordWait(bench, arrivals, sendFresh(app, arrivals, count), ready);
            bench.record("startup_ms", (double) (ready - launched));
        }
    }

    /** Returns how many messages had arrived before. */
    private static int sendFresh(Child<Subject> app, Arrivals arrivals, int pending) {
        int before = arrivals.distinct();
        app.call(new Calls(arrivals.topic(), pending + before, 1, 0, 1, Shape.BARE));
        return before;
    }

    private static void recordWait(Bench bench, Arrivals arrivals, int before, long readyMillis) {
        arrivals.await(before + 1, PATIENCE);
        bench.record("wait_ms", Math.max(0, arrivals.lastMillis() - readyMillis));
    }
}
