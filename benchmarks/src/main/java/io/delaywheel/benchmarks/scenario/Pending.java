package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.app.Calls;
import io.delaywheel.benchmarks.app.Heap;
import io.delaywheel.benchmarks.app.Shape;
import io.delaywheel.benchmarks.app.StatementCounter;
import io.delaywheel.benchmarks.app.Subject;
import io.delaywheel.benchmarks.rig.Child;
import io.delaywheel.benchmarks.rig.Database;
import io.delaywheel.benchmarks.rig.Processes;
import java.io.IOException;
import java.util.List;

/** What a large pending set costs, beside a small one whose metrics start with {@code base_}. */
final class Pending {

    static final String BASE = "base_";

    private static final List<String> SMALL_HEAP = List.of("-Xmx256m");

    private Pending() {}

    static void startup(Bench bench) throws IOException {
        compare(bench, 0, bench.scaled(1_000_000, 1_000), false);
    }

    static void scale(Bench bench) throws IOException {
        compare(bench, bench.scaled(100_000, 100), bench.scaled(10_000_000, 10_000), true);
    }

    static void idle(Bench bench) throws IOException {
        bench.discardWarm();
        idle(bench, BASE, 0);
        idle(bench, "", bench.scaled(1_000_000, 1_000));
    }

    /** The two sizes start by turns, so that a drift of the machine falls on both. */
    private static void compare(Bench bench, int small, int large, boolean withTraffic) throws IOException {
        bench.discardWarm();
        Database many = load(bench, "", large);
        Database few = load(bench, BASE, small);
        for (int run = 1; run <= bench.runs(); run++) {
            start(bench, BASE, few, withTraffic && run == bench.runs());
            start(bench, "", many, withTraffic && run == bench.runs());
        }
    }

    private static Database load(Bench bench, String prefix, int size) throws IOException {
        Database database = bench.backlogs().of(size).database();
        bench.record(prefix + "pending", size);
        if (size > 0) {
            Database.Size bytes = database.size();
            bench.record(prefix + "bytes_per_message", (double) (bytes.tables() + bytes.indexes()) / size);
        }
        return database;
    }

    private static void start(Bench bench, String prefix, Database database, boolean withTraffic) throws IOException {
        try (Arrivals arrivals = bench.listen(1)) {
            long launched = System.currentTimeMillis();
            try (Child<Subject> app = bench.start(database, SMALL_HEAP, List.of())) {
                long ready = System.currentTimeMillis();
                app.call(new Calls(arrivals.topic(), 0, 1, 0, 1, Shape.BARE));
                arrivals.await(1);
                bench.record(prefix + "startup_ms", (double) (ready - launched));
                bench.record(prefix + "first_delivery_ms", arrivals.lastMillis() - launched);
                bench.record(prefix + "heap_mb", app.call(new Heap()));
                if (withTraffic) {
                    bench.warmUp(app, 50_000);
                    Lateness.measure(bench, app, prefix, Lateness.SHORT_DELAY_MILLIS, Shape.BARE);
                    bench.record(prefix + "heap_after_traffic_mb", app.call(new Heap()));
                }
            }
        }
    }

    private static void idle(Bench bench, String prefix, int size) throws IOException {
        Database database = bench.backlogs().of(size).database();
        bench.record(prefix + "pending", size);
        try (Child<Subject> app = bench.start(database, List.of(StatementCounter.ON), List.of())) {
            countStatements(bench, app, prefix);
        }
    }

    static void countStatements(Bench bench, Child<Subject> app, String prefix) {
        long window = bench.scaled(4_000, 2_000);
        Processes.sleep(2_000);
        for (int run = 0; run < bench.runs(); run++) {
            long before = app.call(new StatementCounter());
            long start = System.nanoTime();
            Processes.sleep(window);
            long statements = app.call(new StatementCounter()) - before;
            if (statements == 0) {
                throw new IllegalStateException("No statement was counted, though leases must be renewed.");
            }
            bench.record(prefix + "statements_per_second", statements * 1e9 / (System.nanoTime() - start));
        }
    }
}
