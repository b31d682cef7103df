package io.delaywheel.benchmarks.scenario;

import static io.delaywheel.benchmarks.app.Contender.DB_SCHEDULER;
import static io.delaywheel.benchmarks.app.Contender.DELAYWHEEL;
import static io.delaywheel.benchmarks.app.Contender.DELAYWHEEL_ACROSS_KEYS;
import static io.delaywheel.benchmarks.app.Contender.PULSAR_DIRECT;
import static io.delaywheel.benchmarks.app.Contender.PULSAR_NATIVE;
import static io.delaywheel.benchmarks.app.Contender.PULSAR_NATIVE_BUCKET;
import static io.delaywheel.benchmarks.app.Contender.RELEASE;

import io.delaywheel.benchmarks.app.Contender;
import java.util.List;

/** A named measurement, and the systems that it applies to. To add one, write its {@link Work} and list it here. */
public record Scenario(String name, Work work, List<Contender> contenders) {

    /** In the order of a run: those that share a backlog come last, by the size that they need. */
    public static final List<Scenario> ALL = List.of(
            of("drain-named", Drain::named, Contender.values()),
            of(
                    "drain",
                    Drain::bare,
                    DELAYWHEEL,
                    RELEASE,
                    DB_SCHEDULER,
                    PULSAR_DIRECT,
                    PULSAR_NATIVE,
                    PULSAR_NATIVE_BUCKET),
            of("drain-keyed", Drain::keyed, DELAYWHEEL, RELEASE),
            of("drain-exactly-once", Drain::exactlyOnce, DELAYWHEEL, RELEASE),
            of("drain-history", Histories::drainBare, DELAYWHEEL),
            of("drain-history-named", Histories::drainNamed, DELAYWHEEL),
            of("history-lookup", Histories::lookUp, DELAYWHEEL),
            of("drain-observed", Observed::drain, DELAYWHEEL),
            of("drain-metered", Observed::drainUntraced, DELAYWHEEL),
            of(
                    "lateness-named",
                    Lateness::named,
                    DELAYWHEEL,
                    RELEASE,
                    DB_SCHEDULER,
                    PULSAR_NATIVE,
                    PULSAR_NATIVE_BUCKET),
            of("lateness", Lateness::bare, DELAYWHEEL, RELEASE, DB_SCHEDULER, PULSAR_NATIVE, PULSAR_NATIVE_BUCKET),
            of("series-drain", Drain::series, DELAYWHEEL, DELAYWHEEL_ACROSS_KEYS, DB_SCHEDULER),
            of("series-lateness", ManySeries::lateness, DELAYWHEEL),
            of("series-scale", ManySeries::scale, DELAYWHEEL, DB_SCHEDULER),
            of("cascade", Cascade::run, DELAYWHEEL),
            of("schedule", Schedule::calls, DELAYWHEEL, RELEASE, DB_SCHEDULER, PULSAR_DIRECT, PULSAR_NATIVE),
            of("schedule-bulk", Schedule::bulk, DELAYWHEEL, RELEASE, DB_SCHEDULER, PULSAR_DIRECT, PULSAR_NATIVE),
            of("dead-topics", Crowds::dead, DELAYWHEEL),
            of("throttled", Throttled::run, DELAYWHEEL),
            of("large-messages", LargeMessages::run, DELAYWHEEL),
            of("open-snapshot", OpenSnapshot::run, DELAYWHEEL),
            of("fan-out", FanOut::near, DELAYWHEEL),
            of("distant-database", FanOut::distant, DELAYWHEEL),
            of("idle-topics", TopicCount::idle, DELAYWHEEL),
            of("inspect-topics", TopicCount::inspect, DELAYWHEEL),
            of("live-topics", Crowds::live, DELAYWHEEL),
            of("dead-destination", Lateness::besideDeadDestination, DELAYWHEEL),
            of("tenants", ManyTenants::hundred, DELAYWHEEL),
            of("database-servers", ManyTenants::servers, DELAYWHEEL),
            of("soak", Soak::run, DELAYWHEEL),
            of("soak-history", Soak::withHistory, DELAYWHEEL),
            of("compacted", Compacted::run, DELAYWHEEL),
            of("cancel-cleanup", Cancel::cleanup, DELAYWHEEL),
            of("reload", Reload::run, DELAYWHEEL, PULSAR_NATIVE, PULSAR_NATIVE_BUCKET),
            of("intake", Intakes::rate, DELAYWHEEL),
            of("intake-pending", Intakes::pending, DELAYWHEEL, PULSAR_NATIVE),
            of("filter-cost", FilterCost::run, DELAYWHEEL),
            of("idle", Pending::idle, DELAYWHEEL),
            of("startup", Pending::startup, DELAYWHEEL),
            of("cancel", Cancel::latency, DELAYWHEEL),
            of("scale", Pending::scale, DELAYWHEEL),
            of("scale-observed", Observed::scale, DELAYWHEEL));

    /** Measures one system, and hands each figure to {@link Bench#record}. It throws if a message is lost or early. */
    public interface Work {
        void run(Bench bench) throws Exception;
    }

    private static Scenario of(String name, Work work, Contender... contenders) {
        return new Scenario(name, work, List.of(contenders));
    }
}
