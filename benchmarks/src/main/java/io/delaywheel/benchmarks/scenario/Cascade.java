package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.app.Hold;
import io.delaywheel.benchmarks.app.Load;
import io.delaywheel.benchmarks.app.Shape;
import io.delaywheel.benchmarks.app.Traffic;
import io.delaywheel.benchmarks.rig.Processes;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/**
 * Live traffic while a full slot moves from the minutes level to the seconds level, which it does at the whole minute
 * before the one that it is due in. The slot's destination is paused, so that no run meets the burst of the one before.
 */
final class Cascade {

    private static final long MINUTE = 60_000;
    private static final String FROM = "delay_wheel_minutes";

    /** The shortest span that is measured, so that a quick cascade still has a 99th percentile. */
    private static final long LEAST_MILLIS = 3_000;

    private static final long SETTLE_MILLIS = 10_000;

    private Cascade() {}

    static void run(Bench bench) throws IOException {
        Wheel warm = bench.warm();
        Lateness.settle(bench, warm.app());
        int count = bench.scaled(1_000_000, 1_000);
        String topic = bench.newTopic();
        warm.app().call(new Hold(topic, true));
        int trial = count / 20;
        long farOff = System.currentTimeMillis() + 1_440 * MINUTE;
        double loadSeconds = 20 * warm.app().call(Load.at(topic, trial, farOff));
        for (int run = 0; run < bench.runs(); run++) {
            long ready = System.currentTimeMillis()
                    + (long) (loadSeconds * 1_300)
                    + SETTLE_MILLIS
                    + 2 * Lateness.LEAD_MILLIS;
            long moves = (ready / MINUTE + 1) * MINUTE;
            loadSeconds = warm.app().call(Load.at(topic, count, moves + MINUTE).spread(MINUTE - 1));
            Backlogs.settle(bench, warm.database());
            if (warm.database().rows(FROM) != count) {
                throw new IllegalStateException("The load did not end on the minutes level in time. Run it again.");
            }
            measure(bench, warm, moves);
        }
        bench.record("messages", count);
        bench.discardWarm();
    }

    private static void measure(Bench bench, Wheel warm, long moves) throws IOException {
        bench.say("the slot moves in " + (moves - System.currentTimeMillis()) + " ms");
        Processes.sleepUntil(moves - 2 * Lateness.LEAD_MILLIS);
        long start = Math.max(moves - Lateness.LEAD_MILLIS, System.currentTimeMillis());
        Traffic traffic = new Traffic(
                bench.newTopic(),
                Lateness.PER_SECOND,
                start,
                moves + 2 * MINUTE,
                Lateness.SHORT_DELAY_MILLIS,
                Shape.BARE);
        try (Arrivals arrivals = new Arrivals(bench.client(), traffic.topic(), traffic.most())) {
            CompletableFuture<Traffic.Sent> sent = warm.app().submit(traffic);
            Processes.sleepUntil(moves);
            do {
                Processes.sleep(1_000);
                if (sent.isDone()) {
                    sent.join();
                    throw new IllegalStateException("The slot had not moved down when the last of it fell due.");
                }
            } while (!warm.database().isEmpty(FROM));
            long moved = System.currentTimeMillis();
            long end = Math.max(moved, moves + LEAST_MILLIS);
            Processes.sleepUntil(end);
            warm.app().call(new Traffic.Stop(traffic.topic()));
            arrivals.await(sent.join().count());
            Lateness.record(bench, "", arrivals.lateness(moves, end));
            bench.recordEarly("", arrivals);
            bench.record("cascade_seconds", (moved - moves) / 1e3);
        }
    }
}
