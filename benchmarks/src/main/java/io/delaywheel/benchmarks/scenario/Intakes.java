package io.delaywheel.benchmarks.scenario;

import com.fasterxml.jackson.databind.JsonNode;
import io.delaywheel.benchmarks.rig.Processes;
import java.io.IOException;
import java.time.Duration;

/** What intake does for a plain producer's delayed messages. */
final class Intakes {

    private static final int SHORT_DELAYS = 1_000;
    private static final long SHORT_DELAY_MILLIS = 6_000;
    private static final long ACKNOWLEDGEMENTS_MILLIS = 2_000;
    private static final Duration PATIENCE = Duration.ofMinutes(15);

    private Intakes() {}

    /** How fast a backlog of hidden messages is stored, from intake's first acknowledgements to its last. */
    static void rate(Bench bench) throws IOException {
        int count = bench.scaled(200_000, 20_000);
        try (IntakeTopic topic = new IntakeTopic(bench);
                PlainProducer producer = new PlainProducer(bench, topic.name(), true)) {
            // The first round is for the compiler.
            for (int round = 0; round <= bench.runs(); round++) {
                topic.run(false);
                producer.send(round * count, count, IntakeTopic::longDelayMillis);
                CpuMeter cpu = new CpuMeter(bench, topic.app());
                topic.run(true);
                long left = topic.awaitBacklog(count - 1);
                long start = System.nanoTime();
                topic.awaitCaughtUp();
                if (round > 0) {
                    bench.record("per_second", left * 1e9 / (System.nanoTime() - start));
                    cpu.record("", count);
                }
            }
            topic.requireStored((bench.runs() + 1) * count);
        }
    }

    /** What many pending messages cost a Shared subscription, with intake or with Pulsar's own delay. */
    static void pending(Bench bench) throws IOException {
        int count = bench.scaled(500_000, 1_000);
        if (!bench.contender().hasDatabase()) {
            pending(bench, bench.newTopic(), count);
            return;
        }
        try (IntakeTopic topic = new IntakeTopic(bench)) {
            pending(bench, topic.name(), count);
            topic.awaitCaughtUp();
            topic.requireStored(count);
        }
    }

    /** Every other message is undelayed and acknowledged, which is what turns a pending one into a hole. */
    private static void pending(Bench bench, String topic, int count) throws IOException {
        int fresh = 2 * (count + SHORT_DELAYS);
        try (Arrivals arrivals = new Arrivals(bench.client(), topic, fresh + bench.runs());
                PlainProducer producer = new PlainProducer(bench, topic, false)) {
            producer.send(0, 2 * count, number -> number % 2 == 0 ? IntakeTopic.longDelayMillis(number) : 0);
            arrivals.await(count, PATIENCE);
            JsonNode stats = settledStats(bench, topic);
            bench.record("pending", count);
            bench.record("holes", holes(stats));
            bench.record("index_entries", stats.required("msgDelayed").asDouble());
            bench.record(
                    "index_bytes",
                    stats.required("delayedMessageIndexSizeInBytes").asDouble());

            producer.send(2 * count, 2 * SHORT_DELAYS, number -> number % 2 == 0 ? SHORT_DELAY_MILLIS : 0);
            arrivals.await(count + SHORT_DELAYS, PATIENCE);
            bench.record("holes_with_short_delays", holes(settledStats(bench, topic)));
            arrivals.await(count + 2 * SHORT_DELAYS, PATIENCE);

            for (int run = 0; run < bench.runs(); run++) {
                Processes.sleep(ACKNOWLEDGEMENTS_MILLIS);
                int arrived = arrivals.distinct();
                int repeats = arrivals.repeats();
                bench.admin().unload(topic);
                producer.send(fresh + run, 1, number -> 0);
                long stored = System.currentTimeMillis();
                bench.say("waiting for the fresh message");
                arrivals.await(arrived + 1, PATIENCE);
                bench.record("wait_ms", Math.max(0, arrivals.lastMillis() - stored));
                bench.record("redelivered", arrivals.repeats() - repeats);
            }
        }
    }

    private static JsonNode settledStats(Bench bench, String topic) throws IOException {
        Processes.sleep(ACKNOWLEDGEMENTS_MILLIS);
        return bench.admin().subscription(topic, Arrivals.SUBSCRIPTION);
    }

    private static double holes(JsonNode stats) {
        return stats.required("nonContiguousDeletedMessagesRanges").asDouble();
    }
}
