package io.delaywheel.benchmarks.report;

import java.util.Comparator;
import java.util.List;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** Sets Delaywheel's figures against their targets, for each database and label that has results. */
final class Targets {

    private static final String OURS = "delaywheel";
    private static final String ACROSS_KEYS = "delaywheel-across-keys";
    private static final String DB_SCHEDULER = "db-scheduler";
    private static final String NATIVE = "pulsar-native";
    private static final String DIRECT = "pulsar-direct";

    /** Two of our own 99th percentiles this close count as level, whatever their ratio. */
    private static final double NOISE_MILLIS = 10;

    private static final List<Target> ALL = List.of(
            new Figure("drain-named", ACROSS_KEYS, "per_second")
                    .against(DB_SCHEDULER)
                    .atLeast(5),
            ours("drain-named", "per_second").against(DB_SCHEDULER),
            ours("drain-named", "per_second").against(NATIVE),
            ours("drain-named", "cpu_us").against(DIRECT),
            ours("drain", "per_second").against(DB_SCHEDULER).atLeast(8),
            ours("drain", "per_second").against(NATIVE),
            ours("drain", "per_second").against(DIRECT),
            ours("drain", "app_cpu_us").against(DIRECT),
            ours("drain", "broker_cpu_us").against(DIRECT),
            ours("drain", "consumer_cpu_us").against(DIRECT),
            ours("drain-keyed", "per_second").againstControl(),
            ours("drain-exactly-once", "per_second").againstControl().atLeast(0.5),
            ours("drain-history", "per_second").againstControl().atLeast(0.7),
            ours("drain-history-named", "per_second").againstControl().atLeast(0.7),
            ours("history-lookup", "slowest_by_id_ms").alone().atMost(50),
            ours("history-lookup", "slowest_by_name_ms").alone().atMost(50),
            ours("history-lookup", "slowest_by_tag_ms").alone().atMost(50),
            ours("soak-history", "table_mb_10").againstOwn("table_mb_5").atMost(1.2),
            ours("soak-history", "index_mb_10").againstOwn("index_mb_5").atMost(1.2),
            ours("drain-observed", "cpu_us").againstControl().atMost(1.05),
            ours("drain-metered", "cpu_us").againstControl(),
            ours("lateness-named", "p99_error_ms").against(NATIVE).atMost(1 / 20.0),
            ours("lateness-named", "p99_ms").alone().atMost(100),
            ours("lateness", "p99_error_ms").against(NATIVE).atMost(1 / 20.0),
            ours("lateness", "p99_ms").alone().atMost(100),
            ours("schedule", "named_per_second").against(DB_SCHEDULER).atLeast(1),
            ours("schedule", "bare_per_second").against(DB_SCHEDULER).atLeast(1),
            ours("schedule-bulk", "named_per_second")
                    .againstOwn("bare_per_second")
                    .atLeast(1 / 2.5),
            ours("schedule-bulk", "named_per_second").against(DB_SCHEDULER),
            ours("schedule-bulk", "bare_per_second").against(DB_SCHEDULER),
            ours("schedule-bulk", "bare_per_second").alone().atLeast(50_000),
            ours("series-drain", "per_second").against(DB_SCHEDULER).atLeast(3),
            new Figure("series-drain", ACROSS_KEYS, "per_second").against(DB_SCHEDULER),
            level("series-lateness", "p99_ms"),
            ours("series-scale", "heap_mb").againstControl().atMost(1.2),
            ours("series-scale", "statements_per_second").againstControl().atMost(1.2),
            level("dead-topics", "p99_ms"),
            level("live-topics", "p99_ms"),
            level("throttled", "p99_ms"),
            level("throttled", "host_p99_ms"),
            ours("throttled", "host_failures").alone().atMost(0),
            level("large-messages", "p99_ms"),
            ours("large-messages", "client_peak_mb").alone().atMost(64),
            ours("large-messages", "host_failures").alone().atMost(0),
            ours("fan-out", "last_ms").againstControl().atMost(5).plus(100),
            ours("distant-database", "last_ms").againstControl().atMost(3),
            ours("open-snapshot", "burst_5_seconds")
                    .againstOwn("burst_1_seconds")
                    .atMost(2),
            level("open-snapshot", "p99_ms"),
            ours("idle-topics", "pages_per_poll").againstControl().atMost(1.5),
            ours("idle-topics", "pages_per_statement").againstControl().atMost(1.5),
            ours("inspect-topics", "status_ms").alone().atMost(1_000),
            ours("inspect-topics", "overdue_ms").alone().atMost(1_000),
            ours("inspect-topics", "timeline_ms").alone().atMost(1_000),
            ours("tenants", "statements_per_tenant").alone().atMost(10),
            ours("tenants", "threads").againstControl().atMost(1.2),
            ours("tenants", "heap_mb").againstControl().atMost(1.2),
            level("tenants", "p99_ms"),
            ours("database-servers", "busiest_of_2_cpu_us")
                    .againstOwn("busiest_of_1_cpu_us")
                    .atMost(1.2 / 2),
            ours("database-servers", "busiest_of_4_cpu_us")
                    .againstOwn("busiest_of_1_cpu_us")
                    .atMost(1.2 / 4),
            ours("reload", "wait_ms").against(NATIVE).atMost(1 / 40.0),
            ours("intake", "per_second").alone().atLeast(20_000),
            ours("intake-pending", "wait_ms").against(NATIVE).atMost(1 / 40.0),
            ours("filter-cost", "batched_filter_ratio").alone().atMost(1.05),
            ours("filter-cost", "batched_intake_ratio").alone().atMost(1.05),
            ours("filter-cost", "unbatched_filter_ratio").alone().atMost(1.05),
            ours("filter-cost", "unbatched_intake_ratio").alone().atMost(1.05),
            ours("scale", "heap_mb").againstControl().atMost(1.2),
            ours("scale", "heap_after_traffic_mb").againstControl().atMost(1.2),
            ours("scale", "startup_ms").againstControl().atMost(1.2),
            ours("scale", "p99_ms").againstControl().atMost(1.2),
            ours("scale-observed", "scrape_ms").alone().atMost(100),
            ours("startup", "startup_ms").againstControl().atMost(1.2),
            ours("cascade", "p99_ms").against(ours("lateness", "p99_ms")).atMost(2),
            ours("dead-destination", "p99_ms").against(ours("lateness", "p99_ms")),
            ours("dead-destination", "p99_ms").alone().atMost(100),
            ours("cancel", "p50_ms").againstControl().atMost(1.5),
            ours("compacted", "snapshot_ms").againstOwn("table_view_ms").atMost(1.2),
            ours("compacted", "table_ms").againstOwn("table_view_ms").atMost(1.1),
            ours("compacted", "peek_per_second")
                    .againstOwn("table_view_get_per_second")
                    .atLeast(1),
            ours("compacted", "get_per_second")
                    .againstOwn("refresh_and_get_per_second")
                    .atLeast(5),
            ours("compacted", "restart_calls").alone().atMost(100),
            ours("compacted", "uncompacted_snapshot_ms").againstOwn("uncompacted_table_view_ms"),
            ours("soak", "table_mb_10").againstOwn("table_mb_5").atMost(1.2),
            ours("soak", "index_mb_10").againstOwn("index_mb_5").atMost(1.2),
            ours("soak", "p99_ms_10").againstOwn("p99_ms_5").atMost(1.2),
            ours("idle", "statements_per_second").againstControl().atMost(1.2));

    private record Figure(String scenario, String system, String metric) {

        Target alone() {
            return new Target(this, null, 0, Double.POSITIVE_INFINITY, 0);
        }

        Target against(Figure base) {
            return new Target(this, base, 0, Double.POSITIVE_INFINITY, 0);
        }

        Target against(String peer) {
            return against(new Figure(scenario, peer, metric));
        }

        Target againstOwn(String other) {
            return against(new Figure(scenario, system, other));
        }

        Target againstControl() {
            return againstOwn("base_" + metric);
        }

        OptionalDouble in(Results results, String suffix) {
            return beside(results, suffix, metric);
        }

        OptionalDouble beside(Results results, String suffix, String other) {
            return results.find(scenario + suffix, system, other);
        }
    }

    /** Bounds are multiples of the base, or plain values where there is none. The allowance adds to the upper one. */
    private record Target(Figure figure, @Nullable Figure base, double least, double most, double allowance) {

        Target atLeast(double bound) {
            return new Target(figure, base, bound, most, allowance);
        }

        Target atMost(double bound) {
            return new Target(figure, base, least, bound, allowance);
        }

        Target plus(double amount) {
            return new Target(figure, base, least, most, amount);
        }

        boolean isMet(double value, double unit) {
            boolean noise = base != null
                    && base.system().equals(OURS)
                    && figure.metric().startsWith("p99_ms")
                    && Math.abs(value - unit) < NOISE_MILLIS;
            return noise || (value >= least * unit && value <= most * unit + allowance);
        }

        /** Empty for a ratio that is only stated. */
        String describe() {
            String times = base == null ? "" : " x";
            if (least > 0) {
                return "at least " + Table.number(least) + times;
            }
            String more = allowance > 0 ? " + " + Table.number(allowance) : "";
            return Double.isFinite(most) ? "at most " + Table.number(most) + times + more : "";
        }
    }

    private Targets() {}

    private static Figure ours(String scenario, String metric) {
        return new Figure(scenario, OURS, metric);
    }

    private static Target level(String scenario, String metric) {
        return ours(scenario, metric).againstControl().atMost(2).plus(50);
    }

    /** A target appears once both of its sides are measured, or its scenario did not finish. */
    static Table table(Results results) {
        Table table = new Table("Figure", "Value", "Against", "Its value", "Ratio", "Target", "Met");
        results.rows().stream()
                .map(row -> suffix(row.scenario()))
                .distinct()
                .forEach(suffix -> ALL.forEach(target -> add(table, results, target, suffix)));
        return table;
    }

    /** What the database and the label have added to a scenario's name. */
    private static String suffix(String name) {
        return ALL.stream()
                .map(target -> target.figure().scenario())
                .filter(name::startsWith)
                .max(Comparator.comparingInt(String::length))
                .map(scenario -> name.substring(scenario.length()))
                .orElse("");
    }

    private static void add(Table table, Results results, Target target, String suffix) {
        Figure figure = target.figure();
        Figure base = target.base();
        OptionalDouble value = figure.in(results, suffix);
        OptionalDouble unit = base == null ? OptionalDouble.of(1) : base.in(results, suffix);
        OptionalDouble unfinished = figure.beside(results, suffix, Results.UNFINISHED);
        boolean measured = value.isPresent() && unit.isPresent();
        String met;
        if (unfinished.isPresent()) {
            met = "NO: did not finish in " + Table.number(unfinished.getAsDouble()) + " s";
        } else if (!measured) {
            return;
        } else {
            met = target.isMet(value.getAsDouble(), unit.getAsDouble()) ? "yes" : "NO";
        }
        String system = figure.system().equals(OURS) ? " " : " " + figure.system() + " ";
        table.add(
                figure.scenario() + suffix + system + figure.metric(),
                text(value),
                base == null ? "" : name(base, figure, results, suffix),
                base == null ? "" : text(unit),
                base != null && measured && unit.getAsDouble() > 0
                        ? Table.number(value.getAsDouble() / unit.getAsDouble())
                        : "",
                target.describe(),
                target.describe().isEmpty() && unfinished.isEmpty() ? "" : met);
    }

    private static String name(Figure base, Figure figure, Results results, String suffix) {
        String scenario = base.scenario().equals(figure.scenario()) ? "" : base.scenario() + " ";
        String name = base.system().equals(figure.system()) ? scenario + base.metric() : base.system();
        double scale = base.beside(results, suffix, "scale").orElse(1);
        return scale == figure.beside(results, suffix, "scale").orElse(1) ? name : name + " at scale " + scale;
    }

    private static String text(OptionalDouble value) {
        return value.isPresent() ? Table.number(value.getAsDouble()) : "";
    }
}
