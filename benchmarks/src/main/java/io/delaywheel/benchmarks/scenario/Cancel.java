package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.app.Cancels;
import io.delaywheel.benchmarks.app.Load;
import io.delaywheel.benchmarks.app.Subject;
import io.delaywheel.benchmarks.rig.Child;
import io.delaywheel.benchmarks.rig.Processes;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** What a cancel costs, and what it leaves behind. */
final class Cancel {

    private static final int PER_RUN = 1_000;
    private static final int WARM_UP_RUNS = 4;
    private static final long CLEANUP_LIMIT_MILLIS = 120_000;

    private Cancel() {}

    static void latency(Bench bench) throws IOException {
        bench.discardWarm();
        latency(bench, Pending.BASE, PER_RUN);
        latency(bench, "", bench.scaled(1_000_000, 2 * PER_RUN));
    }

    private static void latency(Bench bench, String prefix, int size) throws IOException {
        Backlogs.Backlog backlog = bench.backlogs().of(size);
        bench.record(prefix + "pending", size);
        try (Child<Subject> app = bench.start(backlog.database(), List.of(), List.of())) {
            for (int run = -WARM_UP_RUNS; run < bench.runs(); run++) {
                List<String> oldest = backlog.someIds().subList(0, PER_RUN);
                long due = System.currentTimeMillis() + Backlogs.YEAR_MILLIS / 2;
                Cancels.Timing timing = app.call(new Cancels.Timed(Backlogs.TOPIC, List.copyOf(oldest), due));
                oldest.clear();
                backlog.someIds().addAll(timing.replacements());
                if (run >= 0) {
                    bench.record(prefix + "p50_ms", timing.medianMillis());
                    bench.record(prefix + "p99_ms", timing.p99Millis());
                }
            }
        }
    }

    /** Schedules and cancels messages due in a year, then counts every table's rows once they stop being many. */
    static void cleanup(Bench bench) throws IOException {
        Wheel warm = bench.warm();
        int count = bench.scaled(1_000_000, 1_000);
        long before = total(warm.database().rowsByTable());
        Load load = Load.at(bench.newTopic(), count, System.currentTimeMillis() + Backlogs.YEAR_MILLIS);
        bench.record("per_second", count / warm.app().call(new Cancels.LoadAndCancel(load)));
        long cancelled = System.currentTimeMillis();
        Map<String, Long> rows = warm.database().rowsByTable();
        while (total(rows) > before + count / 1_000 && System.currentTimeMillis() - cancelled < CLEANUP_LIMIT_MILLIS) {
            Processes.sleep(1_000);
            rows = warm.database().rowsByTable();
        }
        bench.record("messages", count);
        bench.record("waited_seconds", (System.currentTimeMillis() - cancelled) / 1e3);
        bench.record("rows_before", (double) before);
        bench.record("rows_after", (double) total(rows));
        rows.forEach((table, left) -> bench.record("rows_" + table, left.doubleValue()));
        bench.discardWarm();
    }

    private static long total(Map<String, Long> rows) {
        return rows.values().stream().mapToLong(Long::longValue).sum();
    }
}
