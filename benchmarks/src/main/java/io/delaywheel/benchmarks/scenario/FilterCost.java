package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.rig.Processes;
import io.delaywheel.benchmarks.rig.Sample;
import java.io.IOException;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * The broker's CPU time for an undelayed message: with no filter, with the filter, and with intake's subscription too.
 * The three topics are on one broker and take many short turns, in an order that rotates.
 */
final class FilterCost {

    private static final int ROUNDS_A_RUN = 12;

    private FilterCost() {}

    static void run(Bench bench) throws IOException {
        try (IntakeTopic intake = new IntakeTopic(bench)) {
            List<String> topics =
                    List.of(bench.newTopic(), IntakeTopic.NAMESPACE + "/" + bench.newTopic(), intake.name());
            compare(bench, topics, true, bench.scaled(40_000, 5_000));
            compare(bench, topics, false, bench.scaled(5_000, 1_000));
            // Only the filter moves intake past undelayed entries, so this shows that it ran.
            intake.awaitCaughtUp();
            intake.requireStored(0);
        }
    }

    private static void compare(Bench bench, List<String> topics, boolean batching, int count) throws IOException {
        String prefix = batching ? "batched_" : "unbatched_";
        int most = (bench.runs() + 1) * ROUNDS_A_RUN * count;
        try (Flow plain = new Flow(bench, topics.get(0), batching, most);
                Flow filtered = new Flow(bench, topics.get(1), batching, most);
                Flow withIntake = new Flow(bench, topics.get(2), batching, most)) {
            // The first run is for the compiler.
            for (int run = 0; run <= bench.runs(); run++) {
                List<double[]> rounds = IntStream.range(0, ROUNDS_A_RUN)
                        .mapToObj(round -> round(List.of(plain, filtered, withIntake), round, count))
                        .toList();
                if (run > 0) {
                    bench.record(prefix + "broker_cpu_us", median(rounds, micros -> micros[0]));
                    bench.record(prefix + "filter_ratio", median(rounds, micros -> micros[1] / micros[0]));
                    bench.record(prefix + "intake_ratio", median(rounds, micros -> micros[2] / micros[0]));
                }
            }
        }
    }

    private static double[] round(List<Flow> flows, int number, int count) {
        double[] micros = new double[flows.size()];
        for (int turn = 0; turn < micros.length; turn++) {
            int which = (number + turn) % micros.length;
            micros[which] = flows.get(which).brokerMicros(count);
        }
        return micros;
    }

    private static double median(List<double[]> rounds, ToDoubleFunction<double[]> figure) {
        return new Sample(rounds.stream().mapToDouble(figure)).median();
    }

    /** One topic's producer and consumer. */
    private static final class Flow implements AutoCloseable {

        private final long broker;
        private final Arrivals arrivals;
        private final PlainProducer producer;
        private int sent;

        Flow(Bench bench, String topic, boolean batching, int most) throws IOException {
            broker = bench.broker().pid();
            arrivals = new Arrivals(bench.client(), topic, most);
            producer = new PlainProducer(bench, topic, batching);
        }

        double brokerMicros(int count) {
            long before = Processes.workNanos(broker);
            producer.send(sent, count, number -> 0);
            sent += count;
            arrivals.await(sent);
            // The client sends its last acknowledgements within 100 ms.
            Processes.sleep(120);
            return (Processes.workNanos(broker) - before) / 1e3 / count;
        }

        @Override
        public void close() throws IOException {
            try (arrivals) {
                producer.close();
            }
        }
    }
}
