package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.app.Look;
import io.delaywheel.benchmarks.app.Shape;
import io.delaywheel.benchmarks.app.Subject;
import io.delaywheel.benchmarks.rig.Child;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** What meters, tracing, health and the endpoint cost. */
final class Observed {

    private static final List<String> JVM_OPTIONS = List.of(Child.WITH_ACTUATOR);
    private static final List<String> SETTINGS =
            List.of("management.endpoints.web.exposure.include=*", "management.tracing.sampling.probability=1");

    private Observed() {}

    static void drain(Bench bench) throws IOException {
        drain(bench, true);
    }

    static void drainUntraced(Bench bench) throws IOException {
        drain(bench, false);
    }

    /** Two equally warm applications take turns, so that a drift of the machine falls on both. */
    private static void drain(Bench bench, boolean traced) throws IOException {
        List<String> settings = new ArrayList<>(SETTINGS);
        settings.add("management.observations.enable.delay.send=" + traced);
        bench.discardWarm();
        try (Wheel plain = Wheel.start(bench);
                Wheel observed = Wheel.start(bench, JVM_OPTIONS, settings)) {
            observed.call(new Look.Keep(traced));
            Drain.compare(
                    bench,
                    new Drain(bench, plain, bench::newTopic, Shape.BARE, Pending.BASE),
                    new Drain(bench, observed, bench::newTopic, Shape.BARE, ""));
        }
    }

    static void scale(Bench bench) throws IOException {
        bench.discardWarm();
        int size = bench.scaled(10_000_000, 10_000);
        bench.record("pending", size);
        try (Child<Subject> app = bench.start(bench.backlogs().of(size).database(), JVM_OPTIONS, SETTINGS)) {
            bench.record("pending_gauge", app.call(new Look.Pending()));
            for (Look.At at : Look.At.values()) {
                String metric = at.name().toLowerCase(Locale.ROOT);
                bench.record("first_" + metric + "_ms", app.call(new Look(at)));
                for (int run = 0; run < 5 * bench.runs(); run++) {
                    bench.record(metric + "_ms", app.call(new Look(at)));
                }
            }
        }
    }
}
