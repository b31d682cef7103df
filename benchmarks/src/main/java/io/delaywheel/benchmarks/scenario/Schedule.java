package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.app.Calls;
import io.delaywheel.benchmarks.app.Contender;
import io.delaywheel.benchmarks.app.Load;
import io.delaywheel.benchmarks.app.Shape;
import io.delaywheel.benchmarks.app.Subject;
import io.delaywheel.benchmarks.rig.Job;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** How fast messages that are due in an hour are stored. Named and bare ones take turns. */
final class Schedule {

    private static final long DELAY_MILLIS = Duration.ofHours(1).toMillis();
    private static final int THREADS = 16;
    private static final List<Shape> SHAPES = List.of(Shape.NAMED, Shape.BARE);

    /** A way to store messages, as a job that answers with its seconds. */
    private interface Way {
        Job<Subject, Double> of(String topic, int count, Shape shape);
    }

    private final Bench bench;
    private final Wheel wheel;
    private final Way way;
    private long sent;

    private Schedule(Bench bench, Way way) throws IOException {
        this.bench = bench;
        this.way = way;
        this.wheel = bench.shared();
    }

    /** One call a message, each in a transaction of its own. */
    static void calls(Bench bench) throws IOException {
        new Schedule(bench, (topic, count, shape) -> new Calls(topic, 0, count, DELAY_MILLIS, THREADS, shape))
                .run(bench.scaled(20_000, 1_000));
    }

    static void bulk(Bench bench) throws IOException {
        new Schedule(
                        bench,
                        (topic, count, shape) -> Load.at(topic, count, System.currentTimeMillis() + DELAY_MILLIS)
                                .shaped(shape))
                .run(bench.scaled(150_000, 5_000));
    }

    private void run(int count) throws IOException {
        if (!bench.isLaterTurn()) {
            WarmUp.untilCompiled(bench, wheel.app(), () -> {
                for (Shape shape : SHAPES) {
                    store(count / 5, shape, false);
                }
            });
            forgetWarmUp();
        }
        long before = stored();
        bench.byTurns(SHAPES.stream()
                .<Bench.Step>map(shape -> () -> store(count, shape, true))
                .toList());
        if (bench.contender().hasDatabase() && stored() - before != sent) {
            throw new IllegalStateException(stored() - before + " messages were stored, not " + sent + ".");
        }
        if (bench.isLastTurn()) {
            bench.discardWarm();
        }
    }

    /** A faster system stores more while it warms up, and would be timed on larger indexes. */
    private void forgetWarmUp() {
        if (bench.contender().hasDatabase()) {
            List<String> tables = bench.contender().isDelaywheel()
                    ? List.of("delay_wheel_minutes", "delay_wheel_hours", "delay_message")
                    : List.of(bench.contender().table());
            tables.forEach(table -> wheel.database().jdbc().execute("TRUNCATE TABLE " + table));
        }
    }

    private void store(int count, Shape shape, boolean timed) throws IOException {
        String prefix = shape.name().toLowerCase(Locale.ROOT) + "_";
        try (Arrivals arrivals = bench.listen(count)) {
            CpuMeter cpu = new CpuMeter(bench, wheel.app());
            double seconds = wheel.call(way.of(arrivals.topic(), count, shape));
            if (timed) {
                sent += count;
                bench.record(prefix + "per_second", count / seconds);
                cpu.record(prefix, count);
            }
            if (bench.contender() != Contender.PULSAR_DIRECT) {
                arrivals.requireNoneEarly();
            }
        }
    }

    private long stored() {
        return bench.contender().hasDatabase()
                ? wheel.database().rows(bench.contender().table())
                : 0;
    }
}
