package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.app.Load;
import io.delaywheel.benchmarks.rig.Database;
import io.delaywheel.benchmarks.rig.Link;
import io.delaywheel.benchmarks.rig.Sample;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/**
 * A small burst over many topics, and the same burst on one, each timed from its due time to the last arrival. They take
 * turns in two applications, so that the control's tables never hold the many.
 */
final class FanOut implements AutoCloseable {

    /** Half of the round trip to a distant database. */
    private static final long ONE_WAY_MILLIS = 10;

    private static final long LEAD_MILLIS = 2_000;
    private static final long REHEARSAL_LEAD_MILLIS = 50;
    private static final int REHEARSALS = 20;

    private final int topics;
    private final int count;
    private final Wheel wheel;
    private final Arrivals arrivals;
    private int sent;

    private FanOut(Bench bench, Wheel wheel, int topics, int count) throws IOException {
        this.wheel = wheel;
        this.topics = topics;
        this.count = count;
        arrivals = new Arrivals(bench.client(), bench.newTopic(), topics, count * (rehearsals(bench) + bench.runs()));
    }

    static void near(Bench bench) throws IOException {
        bench.discardWarm();
        try (Wheel one = Wheel.start(bench);
                Wheel many = Wheel.start(bench)) {
            compare(bench, one, many, bench.scaled(500, 5), bench.scaled(2_000, 20), () -> {});
        }
    }

    /** The link is slowed once both are warm, and stays slow. */
    static void distant(Bench bench) throws IOException {
        bench.discardWarm();
        int topics = bench.scaled(200, 5);
        try (Link link = Link.toDatabase(bench.databases().url());
                Wheel one = startBehind(bench, link);
                Wheel many = startBehind(bench, link)) {
            compare(bench, one, many, topics, topics, () -> {
                link.delay(ONE_WAY_MILLIS);
                bench.record(
                        "round_trip_ms",
                        roundTripMillis(link.reroute(one.database().url())));
            });
        }
    }

    private static Wheel startBehind(Bench bench, Link link) throws IOException {
        Database database = bench.databases().create();
        return Wheel.start(
                bench, database, List.of(), List.of("spring.datasource.url=" + link.reroute(database.url())));
    }

    private static double roundTripMillis(String url) {
        try (SingleConnectionDataSource connection = new SingleConnectionDataSource(url, true)) {
            JdbcTemplate jdbc = new JdbcTemplate(connection);
            return new Sample(IntStream.range(0, 9).mapToDouble(unused -> {
                        long start = System.nanoTime();
                        jdbc.execute("SELECT 1");
                        return (System.nanoTime() - start) / 1e6;
                    }))
                    .median();
        }
    }

    private static void compare(Bench bench, Wheel one, Wheel many, int topics, int count, Runnable whenWarm)
            throws IOException {
        bench.record("topics", topics);
        bench.record("messages", count);
        try (FanOut control = new FanOut(bench, one, 1, count);
                FanOut spread = new FanOut(bench, many, topics, count)) {
            bench.say("warming up");
            for (int round = 0; round < rehearsals(bench); round++) {
                control.burst(REHEARSAL_LEAD_MILLIS);
                spread.burst(REHEARSAL_LEAD_MILLIS);
            }
            whenWarm.run();
            bench.byTurns(List.of(
                    () -> bench.record(Pending.BASE + "last_ms", control.burst(LEAD_MILLIS)),
                    () -> bench.record("last_ms", spread.burst(LEAD_MILLIS))));
        }
    }

    private static int rehearsals(Bench bench) {
        return bench.warmUpScaled(REHEARSALS, 1);
    }

    /** Returns how late the last message was. A load that outlasts the lead counts against it. */
    private double burst(long leadMillis) {
        long due = System.currentTimeMillis() + leadMillis;
        wheel.call(Load.at(arrivals.topic(), count, due).from(sent).over(topics));
        sent += count;
        wheel.await(arrivals, sent);
        return arrivals.lastMillis() - due;
    }

    @Override
    public void close() throws IOException {
        arrivals.close();
    }
}
