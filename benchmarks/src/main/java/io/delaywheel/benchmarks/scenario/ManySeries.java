package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.app.FrequentSeries;
import io.delaywheel.benchmarks.app.Heap;
import io.delaywheel.benchmarks.app.Hold;
import io.delaywheel.benchmarks.app.Load;
import io.delaywheel.benchmarks.app.Shape;
import io.delaywheel.benchmarks.app.StatementCounter;
import io.delaywheel.benchmarks.rig.Database;
import io.delaywheel.benchmarks.rig.Sample;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** A series for each customer. {@link Drain} times their burst. */
final class ManySeries {

    private static final long HOUR_MILLIS = Duration.ofHours(1).toMillis();
    private static final long PERIOD_MILLIS = 10_000;
    private static final int STEP = 100_000;

    private ManySeries() {}

    /** Heap and idle cost with a million daily series and with a hundredth of that, none of which fires meanwhile. */
    static void scale(Bench bench) throws IOException {
        bench.discardWarm();
        int count = bench.scaled(1_000_000, 1_000);
        try (Wheel wheel = Wheel.start(bench, List.of("-Xmx256m", StatementCounter.ON), List.of())) {
            String topic = bench.newTopic();
            grow(bench, wheel, topic, 0, count / 100);
            measure(bench, wheel, Pending.BASE);
            grow(bench, wheel, topic, count / 100, count);
            measure(bench, wheel, "");
            Database.Size size = wheel.database().size();
            bench.record("bytes_per_series", (double) (size.tables() + size.indexes()) / count);
        }
    }

    private static void grow(Bench bench, Wheel wheel, String topic, int from, int to) {
        double seconds = 0;
        for (int first = from; first < to; first += STEP) {
            seconds +=
                    wheel.call(Load.at(topic, Math.min(STEP, to - first), System.currentTimeMillis() + 6 * HOUR_MILLIS)
                            .from(first)
                            .spread(17 * HOUR_MILLIS)
                            .shaped(Shape.SERIES));
        }
        if (wheel.database().rows(bench.contender().table()) != to) {
            throw new IllegalStateException("Not " + to + " series are stored.");
        }
        if (from > 0) {
            bench.record("sent_per_second", (to - from) / seconds);
        }
        Backlogs.settle(bench, wheel.database());
    }

    private static void measure(Bench bench, Wheel wheel, String prefix) {
        bench.record(prefix + "heap_mb", wheel.call(new Heap()));
        Pending.countStatements(bench, wheel.app(), prefix);
    }

    /** Series of ten seconds that together make as many messages as the live traffic, by turns with that. */
    static void lateness(Bench bench) throws IOException {
        Wheel wheel = bench.warm();
        int count = (int) (Lateness.PER_SECOND * PERIOD_MILLIS / 1_000);
        Lateness.settle(bench, wheel.app());
        run(bench, wheel, count, bench.scaled(5, 1));
        bench.byTurns(List.of(
                () -> Lateness.record(bench, "", run(bench, wheel, count, 3)),
                () -> Lateness.measure(bench, wheel.app(), Pending.BASE, Lateness.SHORT_DELAY_MILLIS, Shape.NAMED, 1)));
    }

    /** Gives the lateness of the middle occurrences, which upkeep stored, and which leave while it stores the next. */
    private static Sample run(Bench bench, Wheel wheel, int count, int times) throws IOException {
        try (Arrivals arrivals = bench.listen(count * times)) {
            arrivals.expectSeries(count);
            long first = System.currentTimeMillis() + 2 * Lateness.LEAD_MILLIS;
            wheel.call(new FrequentSeries(arrivals.topic(), count, first, PERIOD_MILLIS, times));
            wheel.await(arrivals, count * times);
            wheel.await("Forgetting the series", () -> wheel.database().isEmpty("delay_series"));
            long from = first + times / 2 * PERIOD_MILLIS;
            return arrivals.lateness(from, from + PERIOD_MILLIS);
        }
    }

    /** Has all series owe an occurrence, as after downtime, and times the storing of those while none can leave. */
    static void timeUpkeep(Bench bench, Wheel wheel, String topic, int count) {
        if (bench.contender().isDelaywheel()) {
            wheel.await(
                    "Deleting the delivered messages", () -> wheel.database().rows("delay_message") == count);
            wheel.call(new Hold(topic, true));
            wheel.database().jdbc().update("UPDATE delay_series SET occurrence = 1, wall = wall - 86400000, wake = 0");
            long start = System.nanoTime();
            wheel.await(
                    "Storing the occurrences",
                    () -> wheel.database()
                            .jdbc()
                            .queryForList("SELECT 1 FROM delay_series WHERE wake = 0 LIMIT 1")
                            .isEmpty());
            bench.record("stored_per_second", count * 1e9 / (System.nanoTime() - start));
            wheel.requireStored(topic, 2L * count);
        }
    }

    /** A series outlasts its burst, so it is taken out of the tables by hand. */
    static void remove(Bench bench, Wheel wheel) {
        if (bench.contender().isDelaywheel()) {
            wheel.await(
                    "Settling the burst",
                    () -> wheel.database()
                            .jdbc()
                            .queryForList("SELECT 1 FROM delay_message WHERE state = 1 LIMIT 1")
                            .isEmpty());
            List.of("delay_series", "delay_message", "delay_wheel_seconds")
                    .forEach(table -> wheel.database().jdbc().execute("TRUNCATE TABLE " + table));
        } else {
            wheel.await(
                    "Rescheduling the tasks",
                    () -> wheel.database()
                            .jdbc()
                            .queryForList("SELECT 1 FROM scheduled_tasks WHERE picked LIMIT 1")
                            .isEmpty());
            wheel.database().jdbc().execute("TRUNCATE TABLE scheduled_tasks");
        }
    }
}
