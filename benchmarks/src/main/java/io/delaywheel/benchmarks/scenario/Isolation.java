package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.app.DelaywheelSubject;
import io.delaywheel.benchmarks.app.HostSends;
import io.delaywheel.benchmarks.app.Parallel;
import io.delaywheel.benchmarks.app.Shape;
import io.delaywheel.benchmarks.app.Traffic;
import io.delaywheel.benchmarks.rig.Processes;
import io.delaywheel.benchmarks.rig.Sample;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/**
 * Live traffic on a healthy topic beside a {@link Neighbour}, and the same traffic in an equally warm application that
 * has none. The control runs half before the neighbour arrives and half after its application has ended. So a drift of
 * the machine meets both sides, and the neighbour's work cannot slow the control on the cores that they share.
 */
final class Isolation {

    private static final int PER_SECOND = 200;
    private static final int WARM_UP_PER_SECOND = 500;
    private static final long MAX_DELAY_MILLIS = 1_500;

    /** The least time between a neighbour's arrival and the window: traffic starts in it, untimed. */
    static final long LEAD_MILLIS = 2_500;

    /** What a healthy topic has to live with. */
    interface Neighbour {

        /** Work that both sides should find done, or that warms the application for {@link #arrive}. */
        default void prepare(Wheel wheel) throws Exception {}

        /** Sets itself up, and returns when the timed window starts: {@link #LEAD_MILLIS} from now or later. */
        long arrive(Wheel wheel) throws Exception;

        /** Checks that none of its own messages was early or lost, once the window is over. */
        void check(Wheel wheel) throws Exception;

        /** Lets go of the database, also after a failure. */
        default void leave() {}
    }

    /** @param host the latency of the host's own producer */
    private record Window(Sample lateness, Sample host, int hostFailures, double sentPerSecond) {

        Window plus(Window other) {
            return new Window(
                    lateness.plus(other.lateness),
                    host.plus(other.host),
                    hostFailures + other.hostFailures,
                    (sentPerSecond + other.sentPerSecond) / 2);
        }
    }

    /** One application, with its healthy topic and the topic of its own producer. */
    private record Side(Wheel wheel, String healthy, String own) {}

    private final Bench bench;

    private Isolation(Bench bench) {
        this.bench = bench;
    }

    /** How long the side with the neighbour is timed, and the control in all. */
    static long windowMillis(Bench bench) {
        return bench.scaled(20_000, 2_000);
    }

    /** Both applications get these Spring settings, and a Pulsar client of the host's. */
    static void measure(Bench bench, Neighbour neighbour, String... settings) throws Exception {
        bench.discardWarm();
        List<String> all = new ArrayList<>(List.of(settings));
        all.add(DelaywheelSubject.HOST_CLIENT);
        new Isolation(bench).compare(neighbour, all);
    }

    private void compare(Neighbour neighbour, List<String> settings) throws Exception {
        long millis = windowMillis(bench);
        try (Wheel alone = Wheel.start(bench, List.of(), settings)) {
            Side control = new Side(alone, bench.newTopic(), bench.newTopic());
            Window before;
            try (Wheel crowded = Wheel.start(bench, List.of(), settings)) {
                Side side = new Side(crowded, bench.newTopic(), bench.newTopic());
                neighbour.prepare(crowded);
                warmUp(List.of(control, side));
                before = time(control, soon(), millis / 2, PER_SECOND);
                bench.record("base_before_p99_ms", before.lateness().percentile(0.99));
                try {
                    record("", time(side, neighbour.arrive(crowded), millis, PER_SECOND));
                    neighbour.check(crowded);
                } finally {
                    neighbour.leave();
                }
            }
            Window after = time(control, soon(), millis / 2, PER_SECOND);
            bench.record("base_after_p99_ms", after.lateness().percentile(0.99));
            record(Pending.BASE, before.plus(after));
        }
    }

    static long soon() {
        return System.currentTimeMillis() + LEAD_MILLIS;
    }

    private void warmUp(List<Side> sides) throws InterruptedException, ExecutionException {
        bench.say("warming up");
        long millis = bench.warmUpScaled(30_000, 500);
        Parallel.run(sides.size(), sides.size(), index -> time(sides.get(index), soon(), millis, WARM_UP_PER_SECOND));
    }

    private Window time(Side side, long from, long millis, int perSecond) throws IOException {
        Wheel wheel = side.wheel();
        long to = from + millis;
        Traffic traffic =
                new Traffic(side.healthy(), perSecond, from - MAX_DELAY_MILLIS, to, MAX_DELAY_MILLIS, Shape.NAMED);
        CompletableFuture<HostSends.Times> host = wheel.app().submit(new HostSends(side.own(), from, to));
        try (Arrivals arrivals = new Arrivals(bench.client(), side.healthy(), traffic.most())) {
            CompletableFuture<Traffic.Sent> sending = wheel.app().submit(traffic);
            Processes.sleepUntil(to);
            Traffic.Sent sent = wheel.await("Scheduling the live traffic", sending);
            wheel.await(arrivals, sent.count());
            HostSends.Times times = wheel.await("The host's own producer", host);
            // Slow calls move their due times past the window, and must not drop out of the count.
            return new Window(
                    arrivals.lateness(from, Long.MAX_VALUE),
                    Sample.of(times.millis()),
                    times.failed(),
                    sent.perSecond());
        }
    }

    private void record(String prefix, Window window) {
        bench.record(prefix + "p50_ms", window.lateness().median());
        bench.record(prefix + "p90_ms", window.lateness().percentile(0.9));
        bench.record(prefix + "p99_ms", window.lateness().percentile(0.99));
        bench.record(prefix + "max_ms", window.lateness().max());
        bench.record(prefix + "sent_per_second", window.sentPerSecond());
        bench.record(prefix + "host_p99_ms", window.host().percentile(0.99));
        bench.record(prefix + "host_failures", window.hostFailures());
    }
}
