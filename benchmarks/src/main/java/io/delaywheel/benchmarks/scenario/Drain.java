package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.app.Contender;
import io.delaywheel.benchmarks.app.DelaywheelSubject;
import io.delaywheel.benchmarks.app.Hold;
import io.delaywheel.benchmarks.app.Load;
import io.delaywheel.benchmarks.app.Subject;
import io.delaywheel.benchmarks.rig.Child;
import io.delaywheel.benchmarks.rig.Processes;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;

/**
 * A burst that is due at one instant, timed from that instant to the last arrival.
 *
 * <p>The instant is set from the loading rate seen so far. A system with a database is held while it loads, so a late
 * load only moves the start to the release. Native delay cannot be held, so there a late load is repeated.
 */
final class Drain {

    private static final int KEYS = 10_000;

    private final Bench bench;
    private final Child<Subject> app;
    private final Supplier<String> topics;
    private final int keys;
    private final String prefix;
    private double loadPerSecond = Double.POSITIVE_INFINITY;

    private Drain(Bench bench, Supplier<String> topics, int keys) throws IOException {
        this(bench, bench.warm().app(), topics, keys, "");
    }

    private Drain(Bench bench, Child<Subject> app, Supplier<String> topics, int keys, String prefix) {
        this.bench = bench;
        this.app = app;
        this.prefix = prefix;
        this.topics = topics;
        this.keys = keys;
    }

    static void plain(Bench bench) throws IOException {
        new Drain(bench, bench::newTopic, 0).run();
    }

    static void keyed(Bench bench) throws IOException {
        new Drain(bench, bench::newTopic, KEYS).run();
    }

    static void exactlyOnce(Bench bench) throws IOException {
        new Drain(bench, () -> DelaywheelSubject.EXACTLY_ONCE_TOPIC, 0).run();
    }

    /** Compares two applications, which change places after each run. */
    static void inTurns(Bench bench, Child<Subject> base, Child<Subject> other) throws IOException {
        int count = bench.scaled(1_000_000, 1_000);
        List<Drain> both = List.of(
                new Drain(bench, base, bench::newTopic, 0, Pending.BASE),
                new Drain(bench, other, bench::newTopic, 0, ""));
        for (Drain drain : both) {
            drain.rehearse(count / 20);
        }
        for (int run = 0; run < bench.runs(); run++) {
            both.get(run % 2).measure(count);
            both.get(1 - run % 2).measure(count);
        }
        bench.record("messages", count);
    }

    private void run() throws IOException {
        int count = bench.scaled(1_000_000, 1_000);
        rehearse(count / 20);
        for (int run = 0; run < bench.runs(); ) {
            if (measure(count)) {
                run++;
            }
        }
        bench.record("messages", count);
    }

    /** Warms this variant's own paths, and gives a first loading rate. */
    private void rehearse(int count) throws IOException {
        try (Arrivals arrivals = new Arrivals(bench.client(), topics.get(), count)) {
            hold(arrivals, true);
            load(arrivals, count, System.currentTimeMillis() + 100);
            hold(arrivals, false);
            arrivals.await(count);
        }
    }

    private boolean measure(int count) throws IOException {
        boolean direct = bench.contender() == Contender.PULSAR_DIRECT;
        boolean holds = bench.contender().hasDatabase();
        try (Arrivals arrivals = new Arrivals(bench.client(), topics.get(), count)) {
            long start = System.currentTimeMillis();
            if (!direct) {
                start += 500 + (long) (count / loadPerSecond * (holds ? 800 : 1_300));
                hold(arrivals, true);
                load(arrivals, count, start);
                bench.say("loaded " + (start - System.currentTimeMillis()) + " ms before the due time");
                if (!holds && System.currentTimeMillis() > start) {
                    arrivals.await(count);
                    return false;
                }
                start = Math.max(start, hold(arrivals, false));
                Processes.sleepUntil(start);
            }
            CpuMeter cpu = new CpuMeter(bench, app);
            if (direct) {
                start = System.currentTimeMillis();
                load(arrivals, count, start);
            }
            arrivals.await(count);
            bench.record(prefix + "per_second", count * 1e3 / (arrivals.lastMillis() - start));
            cpu.record(prefix, count);
            bench.record(prefix + "early", (double) arrivals.early());
            bench.record(prefix + "repeats", arrivals.repeats());
            return true;
        }
    }

    private void load(Arrivals arrivals, int count, long dueMillis) {
        loadPerSecond = count / app.call(new Load(arrivals.topic(), 0, count, dueMillis, 0, keys));
    }

    private long hold(Arrivals arrivals, boolean held) {
        return bench.contender().hasDatabase() ? app.call(new Hold(arrivals.topic(), held)) : 0;
    }
}
