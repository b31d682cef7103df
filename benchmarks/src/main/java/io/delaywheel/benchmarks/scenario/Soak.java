package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.app.Cancels;
import io.delaywheel.benchmarks.app.Shape;
import io.delaywheel.benchmarks.app.Traffic;
import io.delaywheel.benchmarks.rig.Database;
import io.delaywheel.benchmarks.rig.Processes;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** One long run of sends, cancels and deliveries, with sizes and lateness for each tenth of it. */
final class Soak {

    private static final int PARTS = 10;
    private static final int CANCELS_PER_SECOND = 500;
    private static final double MIB = 1024 * 1024;

    private Soak() {}

    static void run(Bench bench) throws IOException {
        run(bench, false);
    }

    /** Endings are kept for a tenth of the run. */
    static void withHistory(Bench bench) throws IOException {
        run(bench, true);
    }

    private static void run(Bench bench, boolean history) throws IOException {
        // Tables that other scenarios have swollen would hide any growth.
        bench.discardWarm();
        long part = bench.scaled(120_000, 1_000);
        try (Database database = bench.databases().create();
                var app = bench.start(
                        database, List.of(), history ? List.of("delay.history.retention=" + part + "ms") : List.of())) {
            bench.warmUp(app, 0);
            long start = System.currentTimeMillis() + Lateness.LEAD_MILLIS;
            long end = start + PARTS * part;
            Traffic traffic = new Traffic(
                    bench.newTopic(), Lateness.PER_SECOND, start, end, bench.scaled(30_000, 2_000), Shape.BARE);
            try (Arrivals arrivals = new Arrivals(bench.client(), traffic.topic(), traffic.most());
                    Arrivals cancelled = bench.listen((int) (PARTS * part))) {
                CompletableFuture<Traffic.Sent> sent = app.submit(traffic);
                CompletableFuture<Long> cancels =
                        app.submit(new Cancels.Churn(cancelled.topic(), CANCELS_PER_SECOND, start, end));
                for (int i = 1; i <= PARTS; i++) {
                    Processes.sleepUntil(start + i * part);
                    Database.Size size = database.size();
                    bench.record("table_mb_" + i, size.tables() / MIB);
                    bench.record("index_mb_" + i, size.indexes() / MIB);
                    bench.record("endings_" + i, (double) database.rows("delay_ending"));
                }
                Lateness.requireFullLoad(sent.join());
                arrivals.await(sent.join().count());
                for (int i = 1; i <= PARTS; i++) {
                    long to = start + i * part;
                    bench.record("p99_ms_" + i, arrivals.lateness(to - part, to).percentile(0.99));
                }
                bench.record("p99_ms", arrivals.lateness(start, end).percentile(0.99));
                bench.recordEarly("", arrivals);
                bench.record("delivered", arrivals.distinct());
                bench.record("cancelled", cancels.join().doubleValue());
                bench.record("minutes", (end - start) / 60e3);
                if (cancelled.distinct() > 0) {
                    throw new IllegalStateException(cancelled.distinct() + " cancelled messages arrived.");
                }
            }
        }
    }
}
