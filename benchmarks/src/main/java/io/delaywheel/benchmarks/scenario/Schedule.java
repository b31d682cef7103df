package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.app.Calls;
import io.delaywheel.benchmarks.app.Load;
import java.io.IOException;
import java.time.Duration;

/** How fast messages that are due in an hour are stored: one call at a time from 16 threads, and in bulk. */
final class Schedule {

    private static final long DELAY_MILLIS = Duration.ofHours(1).toMillis();
    private static final int THREADS = 16;

    /** The compiler needs long for the deep call stacks of single calls. */
    private static final int UNTIMED_ROUNDS = 3;

    private Schedule() {}

    static void run(Bench bench) throws IOException {
        Bench.Warm warm = bench.warm();
        int calls = bench.scaled(50_000, 1_000);
        int bulk = bench.scaled(300_000, 5_000);
        int total = (bench.runs() + UNTIMED_ROUNDS) * calls + bench.runs() * bulk;
        try (Arrivals arrivals = bench.listen(total)) {
            int next = 0;
            for (int run = -UNTIMED_ROUNDS; run < bench.runs(); run++, next += calls) {
                CpuMeter cpu = new CpuMeter(bench, warm.app());
                double seconds = warm.app().call(new Calls(arrivals.topic(), next, calls, DELAY_MILLIS, THREADS));
                if (run >= 0) {
                    bench.record("per_second", calls / seconds);
                    cpu.record("", calls);
                }
            }
            for (int run = 0; run < bench.runs(); run++, next += bulk) {
                CpuMeter cpu = new CpuMeter(bench, warm.app());
                long due = System.currentTimeMillis() + DELAY_MILLIS;
                bench.record(
                        "bulk_per_second", bulk / warm.app().call(new Load(arrivals.topic(), next, bulk, due, 0, 0)));
                cpu.record("bulk_", bulk);
            }
            if (bench.contender().hasDatabase()) {
                long stored = warm.database().rows(bench.contender().table());
                if (stored != total) {
                    throw new IllegalStateException(stored + " messages are stored, not " + total + ".");
                }
                bench.discardWarm();
            }
        }
    }
}
