package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.app.Contender;
import io.delaywheel.benchmarks.app.DelaywheelSubject;
import io.delaywheel.benchmarks.app.Hold;
import io.delaywheel.benchmarks.app.Load;
import io.delaywheel.benchmarks.app.Shape;
import io.delaywheel.benchmarks.rig.Processes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Supplier;

/**
 * A burst, timed from its due time to the last arrival. Bare messages are due at one instant. Named ones are due in
 * another order than they were sent, at a million a second, which is far more than any system delivers.
 *
 * <p>The due time is set from the loading rate seen so far. A system with a database is held while it loads, so a late
 * load only moves the start to the release. Native delay cannot be held, so there a late load is repeated.
 */
final class Drain {

    private static final int MESSAGES = 200_000;
    private static final int NAMED_PER_MILLI = 1_000;

    private final Bench bench;
    private final Wheel wheel;
    private final Supplier<String> topics;
    private final Shape shape;
    private final String prefix;
    private double loadPerSecond = Double.POSITIVE_INFINITY;

    Drain(Bench bench, Wheel wheel, Supplier<String> topics, Shape shape, String prefix) {
        this.bench = bench;
        this.wheel = wheel;
        this.topics = topics;
        this.shape = shape;
        this.prefix = prefix;
    }

    static void bare(Bench bench) throws IOException {
        compare(bench, new Drain(bench, bench.shared(), bench::newTopic, Shape.BARE, ""));
    }

    static void named(Bench bench) throws IOException {
        compare(bench, new Drain(bench, bench.shared(), bench::newTopic, Shape.NAMED, ""));
    }

    static void keyed(Bench bench) throws IOException {
        besideBare(bench, bench::newTopic, Shape.KEYED);
    }

    static void exactlyOnce(Bench bench) throws IOException {
        besideBare(bench, () -> DelaywheelSubject.EXACTLY_ONCE_TOPIC, Shape.BARE);
    }

    static void series(Bench bench) throws IOException {
        compare(bench, new Drain(bench, bench.shared(), bench::newTopic, Shape.SERIES, ""));
    }

    private static void besideBare(Bench bench, Supplier<String> topics, Shape shape) throws IOException {
        compare(
                bench,
                new Drain(bench, bench.shared(), bench::newTopic, Shape.BARE, Pending.BASE),
                new Drain(bench, bench.shared(), topics, shape, ""));
    }

    static int messages(Bench bench) {
        return bench.scaled(MESSAGES, 1_000);
    }

    /** Warms each of the drains, then measures them by turns. */
    static void compare(Bench bench, Drain... drains) throws IOException {
        int count = messages(bench);
        List<Bench.Step> runs = new ArrayList<>();
        for (Drain drain : drains) {
            if (bench.isLaterTurn()) {
                drain.rehearse(count / 20);
            } else {
                WarmUp.untilCompiled(bench, drain.wheel.app(), () -> drain.rehearse(count / 4));
            }
            runs.add(() -> drain.measure(count));
        }
        bench.byTurns(runs);
        bench.record("messages", count);
    }

    /** An untimed burst, which also gives a first loading rate. */
    void rehearse(int count) throws IOException {
        try (Arrivals arrivals = new Arrivals(bench.client(), topics.get(), count)) {
            hold(arrivals, true);
            load(arrivals, count, System.currentTimeMillis() + 100);
            hold(arrivals, false);
            await(arrivals, count);
            if (shape == Shape.SERIES) {
                ManySeries.remove(bench, wheel);
            }
        }
    }

    /** Returns the seconds that a burst took, and leaves the tables as the burst left them. */
    double time(int count) throws IOException {
        try (Arrivals arrivals = new Arrivals(bench.client(), topics.get(), count)) {
            long start = release(arrivals, count).orElseThrow();
            await(arrivals, count);
            return (arrivals.lastMillis() - start) / 1e3;
        }
    }

    private void measure(int count) throws IOException {
        clearUp();
        while (!tryToMeasure(count)) {
            bench.say("the load ended after the due time, and is repeated");
        }
        clearUp();
    }

    private boolean tryToMeasure(int count) throws IOException {
        boolean direct = bench.contender() == Contender.PULSAR_DIRECT;
        try (Arrivals arrivals = new Arrivals(bench.client(), topics.get(), count)) {
            long entries = bench.admin().entries(arrivals.topic());
            OptionalLong released = direct ? OptionalLong.of(0) : release(arrivals, count);
            if (released.isEmpty()) {
                await(arrivals, count);
                return false;
            }
            CpuMeter cpu = new CpuMeter(bench, wheel.app());
            long start = direct ? System.currentTimeMillis() : released.getAsLong();
            if (direct) {
                wheel.call(Load.at(arrivals.topic(), count, start).shaped(shape));
            }
            await(arrivals, count);
            bench.record(prefix + "per_second", count * 1e3 / (arrivals.lastMillis() - start));
            cpu.record(prefix, count);
            if (shape == Shape.SERIES) {
                ManySeries.timeUpkeep(bench, wheel, arrivals.topic(), count);
                ManySeries.remove(bench, wheel);
            } else if (bench.contender().hasDatabase()) {
                awaitEmpty();
                bench.record(prefix + "until_empty_cpu_us", cpu.totalMicros() / count);
            }
            entries = bench.admin().entries(arrivals.topic()) - entries;
            bench.record(prefix + "messages_per_entry", (double) count / entries);
            bench.recordEarly(prefix, arrivals);
            bench.record(prefix + "repeats", arrivals.repeats());
            return true;
        }
    }

    /** Loads a burst, and returns at the time from which it may leave. Empty if that had passed and could not be moved. */
    private OptionalLong release(Arrivals arrivals, int count) {
        boolean holds = bench.contender().hasDatabase();
        long due = System.currentTimeMillis() + 500 + (long) (count / loadPerSecond * 1_300);
        hold(arrivals, true);
        load(arrivals, count, due);
        if (!holds && System.currentTimeMillis() > due) {
            return OptionalLong.empty();
        }
        long start = Math.max(due, hold(arrivals, false));
        Processes.sleepUntil(start);
        return OptionalLong.of(start);
    }

    private void load(Arrivals arrivals, int count, long dueMillis) {
        long spread = shape == Shape.NAMED ? count / NAMED_PER_MILLI : 0;
        loadPerSecond = count
                / wheel.call(Load.at(arrivals.topic(), count, dueMillis)
                        .spread(spread)
                        .shaped(shape));
    }

    private long hold(Arrivals arrivals, boolean held) {
        return bench.contender().hasDatabase() ? wheel.call(new Hold(arrivals.topic(), held)) : 0;
    }

    /** A peer may take as long as it needs, while its messages keep coming. */
    private void await(Arrivals arrivals, int count) {
        if (bench.contender().isDelaywheel()) {
            wheel.await(arrivals, count);
        } else {
            arrivals.await(count);
        }
    }

    private void awaitEmpty() {
        wheel.await(
                "Deleting the delivered messages",
                () -> wheel.database().isEmpty(bench.contender().table()));
    }

    /** What one burst leaves to the database must not fall into the next, which may be another system's. */
    private void clearUp() {
        if (bench.contender().hasDatabase()) {
            awaitEmpty();
            wheel.database().reclaim();
        }
    }
}
