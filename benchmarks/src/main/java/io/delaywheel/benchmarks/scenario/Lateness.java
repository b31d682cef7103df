package io.delaywheel.benchmarks.scenario;

import com.fasterxml.jackson.databind.JsonNode;
import io.delaywheel.benchmarks.app.Load;
import io.delaywheel.benchmarks.app.Shape;
import io.delaywheel.benchmarks.app.Subject;
import io.delaywheel.benchmarks.app.Traffic;
import io.delaywheel.benchmarks.rig.Child;
import io.delaywheel.benchmarks.rig.Sample;
import java.io.IOException;

/** How late live traffic arrives. The runs are consecutive windows of one steady stream. */
final class Lateness {

    static final int PER_SECOND = 1_000;

    /** For scenarios that compare Delaywheel with itself: short delays leave little to wait for at the end. */
    static final long SHORT_DELAY_MILLIS = 3_000;

    /** Time to store what the stream starts with. */
    static final long LEAD_MILLIS = 2_000;

    /** Live traffic takes other paths than the warm-up's bursts, and compiling them takes much of a core for this long. */
    private static final int SETTLE_MILLIS = 90_000;

    /** For an application that has had live traffic before. */
    private static final int RESETTLE_MILLIS = 10_000;

    private static final double LEAST_LOAD = 0.95;

    private Lateness() {}

    static void bare(Bench bench) throws IOException {
        measure(bench, bench.warm().app(), "", bench.scaled(30_000, 2_000), Shape.BARE);
    }

    static void named(Bench bench) throws IOException {
        measure(bench, bench.warm().app(), "", bench.scaled(30_000, 2_000), Shape.NAMED);
    }

    /** Runs untimed live traffic through an application that has had none yet. */
    static void settle(Bench bench, Child<Subject> app) throws IOException {
        if (bench.noteTraffic(app)) {
            long start = System.currentTimeMillis() + LEAD_MILLIS;
            long end = start + bench.scaled(SETTLE_MILLIS, 2_000);
            Traffic traffic = new Traffic(bench.newTopic(), PER_SECOND, start, end, SHORT_DELAY_MILLIS, Shape.BARE);
            try (Arrivals arrivals = new Arrivals(bench.client(), traffic.topic(), traffic.most())) {
                arrivals.await(app.call(traffic).count());
            }
        }
    }

    static void besideDeadDestination(Bench bench) throws IOException {
        Wheel warm = bench.warm();
        int count = bench.scaled(200_000, 1_000);
        String dead = bench.newTopic();
        bench.admin().createTerminated(dead);
        warm.app().call(Load.at(dead, count, System.currentTimeMillis()));
        measure(bench, warm.app(), "", SHORT_DELAY_MILLIS, Shape.BARE);
        long kept = warm.database().rows("delay_wheel_seconds");
        if (kept < count) {
            throw new IllegalStateException("Only " + kept + " of " + count + " overdue messages are still waiting.");
        }
        bench.record("overdue", count);
        bench.discardWarm();
    }

    /** Records {@code PREFIXp99_ms} and its kin. */
    static void measure(Bench bench, Child<Subject> app, String prefix, long maxDelayMillis, Shape shape)
            throws IOException {
        measure(bench, app, prefix, maxDelayMillis, shape, bench.runs());
    }

    static void measure(Bench bench, Child<Subject> app, String prefix, long maxDelayMillis, Shape shape, int runs)
            throws IOException {
        long window = bench.scaled(10_000, 2_000);
        long start = System.currentTimeMillis() + LEAD_MILLIS;
        long first = start + bench.scaled(bench.noteTraffic(app) ? SETTLE_MILLIS : RESETTLE_MILLIS, 2_000);
        Traffic traffic =
                new Traffic(bench.newTopic(), PER_SECOND, start, first + runs * window, maxDelayMillis, shape);
        try (Arrivals arrivals = new Arrivals(bench.client(), traffic.topic(), traffic.most())) {
            Traffic.Sent sent = app.call(traffic);
            requireFullLoad(sent);
            try {
                arrivals.await(sent.count());
            } catch (IllegalStateException e) {
                throw new IllegalStateException(e.getMessage() + whereabouts(bench, traffic.topic()), e);
            }
            for (long from = first; from < traffic.endMillis(); from += window) {
                record(bench, prefix, arrivals.lateness(from, from + window));
            }
            bench.recordEarly(prefix, arrivals);
            bench.record(prefix + "messages", sent.count());
            bench.record(prefix + "sent_per_second", sent.perSecond());
        }
    }

    /** A system that falls behind with its calls would be timed under a lighter load. */
    static void requireFullLoad(Traffic.Sent sent) {
        if (sent.perSecond() < LEAST_LOAD * PER_SECOND) {
            throw new IllegalStateException(
                    "Only " + Math.round(sent.perSecond()) + " calls a second were made, not " + PER_SECOND + ".");
        }
    }

    /** Tells a message that never reached the broker from one that the broker has not handed out. */
    static String whereabouts(Bench bench, String topic) throws IOException {
        JsonNode stats = bench.admin().stats(topic);
        return " The broker took in " + stats.path("msgInCounter") + ", handed out " + stats.path("msgOutCounter")
                + " and has a backlog of " + stats.at("/subscriptions/bench/msgBacklog") + " entries.";
    }

    static void record(Bench bench, String prefix, Sample lateness) {
        bench.record(prefix + "p50_ms", lateness.median());
        bench.record(prefix + "p99_ms", lateness.percentile(0.99));
        bench.record(prefix + "p99_error_ms", lateness.absolute().percentile(0.99));
        bench.record(prefix + "max_ms", lateness.max());
    }
}
