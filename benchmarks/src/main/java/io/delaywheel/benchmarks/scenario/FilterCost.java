package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.rig.Processes;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/**
 * The broker's CPU time for an undelayed message: with no filter, with the filter, and with intake's subscription too.
 * The three topics are on one broker and take turns, in an order that rotates.
 */
final class FilterCost {

    private static final int WARM_UP_ROUNDS = 2;
    private static final int ROUNDS_A_RUN = 3;

    private FilterCost() {}

    static void run(Bench bench) throws IOException {
        try (IntakeTopic intake = new IntakeTopic(bench)) {
            List<String> topics =
                    List.of(bench.newTopic(), IntakeTopic.NAMESPACE + "/" + bench.newTopic(), intake.name());
            compare(bench, topics, true, bench.scaled(150_000, 5_000));
            compare(bench, topics, false, bench.scaled(30_000, 2_000));
            // Only the filter moves intake past undelayed entries, so this shows that it ran.
            intake.awaitCaughtUp();
            intake.requireStored(0);
        }
    }

    private static void compare(Bench bench, List<String> topics, boolean batching, int count) throws IOException {
        String prefix = batching ? "batched_" : "unbatched_";
        for (int round = 0; round < WARM_UP_ROUNDS + ROUNDS_A_RUN * bench.runs(); round++) {
            double[] micros = new double[topics.size()];
            for (int turn = 0; turn < micros.length; turn++) {
                int which = (round + turn) % micros.length;
                micros[which] = brokerMicros(bench, topics.get(which), batching, count);
            }
            if (round >= WARM_UP_ROUNDS) {
                bench.record(prefix + "broker_cpu_us", micros[0]);
                bench.record(prefix + "filter_ratio", micros[1] / micros[0]);
                bench.record(prefix + "intake_ratio", micros[2] / micros[0]);
            }
        }
    }

    private static double brokerMicros(Bench bench, String topic, boolean batching, int count) throws IOException {
        ProcessHandle broker = ProcessHandle.of(bench.broker().pid()).orElseThrow();
        try (Arrivals arrivals = new Arrivals(bench.client(), topic, count);
                PlainProducer producer = new PlainProducer(bench, topic, batching)) {
            Duration before = Processes.cpuTime(broker);
            producer.send(0, count, number -> 0);
            arrivals.await(count);
            // The client sends its last acknowledgements within 100 ms.
            Processes.sleep(150);
            return Processes.cpuTime(broker).minus(before).toNanos() / 1e3 / count;
        }
    }
}
