package io.delaywheel.benchmarks.report;

import java.util.List;
import java.util.OptionalDouble;

/** Sets Delaywheel's figures against their targets. A target appears once both of its sides are measured. */
final class Targets {

    private static final String OURS = "delaywheel";

    /** Two of our own 99th percentiles this close count as level, whatever their ratio. */
    private static final double NOISE_MILLIS = 10;

    private static final List<Target> ALL = List.of(
            atLeast(12, ours("drain", "per_second"), new Figure("drain", "db-scheduler", "per_second")),
            stated(ours("drain", "per_second"), new Figure("drain", "pulsar-native", "per_second")),
            stated(ours("drain", "per_second"), new Figure("drain", "pulsar-direct", "per_second")),
            stated(ours("drain-keyed", "per_second"), ours("drain", "per_second")),
            atLeast(0.5, ours("drain-exactly-once", "per_second"), ours("drain", "per_second")),
            atMost(1 / 20.0, ours("lateness", "p99_ms"), new Figure("lateness", "pulsar-native", "p99_ms")),
            stated(ours("lateness", "p99_error_ms"), new Figure("lateness", "pulsar-native", "p99_error_ms")),
            atLeast(1, ours("schedule", "per_second"), new Figure("schedule", "db-scheduler", "per_second")),
            stated(ours("schedule", "bulk_per_second"), new Figure("schedule", "db-scheduler", "bulk_per_second")),
            atMost(1 / 40.0, ours("reload", "wait_ms"), new Figure("reload", "pulsar-native", "wait_ms")),
            atMost(1.05, ours("drain-observed", "cpu_us"), ours("drain-observed", "base_cpu_us")),
            stated(ours("drain-metered", "cpu_us"), ours("drain-metered", "base_cpu_us")),
            atMost(
                    1 / 40.0,
                    ours("intake-pending", "wait_ms"),
                    new Figure("intake-pending", "pulsar-native", "wait_ms")),
            atMost(1.2, ours("scale", "heap_mb"), ours("scale", "base_heap_mb")),
            atMost(1.2, ours("scale", "heap_after_traffic_mb"), ours("scale", "base_heap_after_traffic_mb")),
            atMost(1.2, ours("scale", "startup_ms"), ours("scale", "base_startup_ms")),
            atMost(1.2, ours("scale", "p99_ms"), ours("scale", "base_p99_ms")),
            atMost(1.2, ours("startup", "startup_ms"), ours("startup", "base_startup_ms")),
            atMost(2, ours("cascade", "p99_ms"), ours("lateness", "p99_ms")),
            stated(ours("dead-destination", "p99_ms"), ours("lateness", "p99_ms")),
            atMost(1.5, ours("cancel", "p50_ms"), ours("cancel", "base_p50_ms")),
            atMost(1.2, ours("compacted", "snapshot_ms"), ours("compacted", "table_view_ms")),
            stated(ours("compacted", "uncompacted_snapshot_ms"), ours("compacted", "uncompacted_table_view_ms")),
            atMost(1.2, ours("soak", "table_mb_10"), ours("soak", "table_mb_5")),
            atMost(1.2, ours("soak", "index_mb_10"), ours("soak", "index_mb_5")),
            atMost(1.2, ours("soak", "p99_ms_10"), ours("soak", "p99_ms_5")),
            atMost(1.2, ours("idle", "statements_per_second"), ours("idle", "base_statements_per_second")));

    /** Targets that need no second figure. */
    private static final List<Bound> BOUNDS = List.of(
            new Bound(ours("lateness", "early"), 0, 0),
            new Bound(ours("scale-observed", "scrape_ms"), 0, 100),
            new Bound(ours("lateness", "p99_ms"), 0, 100),
            new Bound(ours("dead-destination", "p99_ms"), 0, 100),
            new Bound(ours("intake", "per_second"), 20_000, Double.POSITIVE_INFINITY),
            new Bound(ours("filter-cost", "batched_filter_ratio"), 0, 1.05),
            new Bound(ours("filter-cost", "batched_intake_ratio"), 0, 1.05),
            new Bound(ours("filter-cost", "unbatched_filter_ratio"), 0, 1.05),
            new Bound(ours("filter-cost", "unbatched_intake_ratio"), 0, 1.05),
            new Bound(ours("schedule", "bulk_per_second"), 50_000, Double.POSITIVE_INFINITY));

    private record Bound(Figure figure, double least, double most) {}

    private record Figure(String scenario, String system, String metric) {
        OptionalDouble in(Results results) {
            return results.find(scenario, system, metric);
        }

        double scale(Results results) {
            return results.find(scenario, system, "scale").orElse(1);
        }
    }

    private record Target(Figure figure, Figure base, double least, double most) {}

    private Targets() {}

    private static Figure ours(String scenario, String metric) {
        return new Figure(scenario, OURS, metric);
    }

    private static Target atLeast(double ratio, Figure figure, Figure base) {
        return new Target(figure, base, ratio, Double.POSITIVE_INFINITY);
    }

    private static Target atMost(double ratio, Figure figure, Figure base) {
        return new Target(figure, base, 0, ratio);
    }

    private static Target stated(Figure figure, Figure base) {
        return new Target(figure, base, 0, Double.POSITIVE_INFINITY);
    }

    static Table table(Results results) {
        Table table = new Table("Delaywheel's", "Against", "Ratio or value", "Target", "Met");
        for (Target target : ALL) {
            OptionalDouble value = target.figure().in(results);
            OptionalDouble base = target.base().in(results);
            if (value.isPresent() && base.isPresent()) {
                add(table, results, target, value.getAsDouble(), base.getAsDouble());
            }
        }
        BOUNDS.forEach(bound -> bound.figure().in(results).ifPresent(value -> add(table, bound, value)));
        return table;
    }

    private static void add(Table table, Bound bound, double value) {
        table.add(
                bound.figure().scenario() + " " + bound.figure().metric(),
                "",
                Table.number(value),
                describe(bound.least(), bound.most()),
                value >= bound.least() && value <= bound.most() ? "yes" : "NO");
    }

    private static String describe(double least, double most) {
        if (least > 0) {
            return "at least " + Table.number(least);
        }
        return Double.isFinite(most) ? "at most " + Table.number(most) : "";
    }

    private static void add(Table table, Results results, Target target, double value, double base) {
        double ratio = value / base;
        boolean own = target.base().system().equals(OURS);
        boolean level = own && target.figure().metric().startsWith("p99_ms") && Math.abs(value - base) < NOISE_MILLIS;
        boolean met = level || (base > 0 && ratio >= target.least() && ratio <= target.most());
        String bound = describe(target.least(), target.most());
        String against = own
                ? target.base().scenario() + " " + target.base().metric()
                : target.base().system();
        double scale = target.base().scale(results);
        table.add(
                target.figure().scenario() + " " + target.figure().metric(),
                scale == target.figure().scale(results) ? against : against + " at scale " + scale,
                base > 0 ? Table.number(ratio) : "none",
                bound,
                bound.isEmpty() ? "" : met ? "yes" : "NO");
    }
}
