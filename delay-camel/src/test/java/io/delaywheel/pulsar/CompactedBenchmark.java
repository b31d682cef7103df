package io.delaywheel.pulsar;

import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Random;
import org.apache.pulsar.client.admin.LongRunningProcessStatus.Status;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.TableView;
import org.apache.pulsar.common.policies.data.RetentionPolicies;

/** Times a snapshot beside Pulsar's {@code TableView}, and the two forms of receive. See docs/compacted-topics.md. */
public final class CompactedBenchmark {

    private static final int MESSAGES = Integer.getInteger("messages", 1_000_000);
    private static final int KEYS = MESSAGES / 10;
    private static final int WARM_UPS = 5;
    private static final int RUNS = 7;

    private final PulsarClient client;
    private final CompactedConsumerTemplate template;
    private final String topic;
    private int liveKeys;

    private CompactedBenchmark(PulsarClient client, String topic) {
        this.client = client;
        this.template = new CompactedConsumerTemplate(client);
        this.topic = "persistent://public/default/" + topic;
    }

    /** Each argument names a kind of producer: {@code batched} or {@code unbatched}. */
    public static void main(String[] args) throws Exception {
        try (LocalBroker broker = LocalBroker.builder().fullJit().start();
                PulsarAdmin admin =
                        PulsarAdmin.builder().serviceHttpUrl(broker.adminUrl()).build();
                PulsarClient client =
                        PulsarClient.builder().serviceUrl(broker.serviceUrl()).build()) {
            admin.namespaces().setRetention("public/default", new RetentionPolicies(-1, -1));
            for (String kind : args) {
                CompactedBenchmark benchmark = new CompactedBenchmark(client, kind);
                benchmark.publish(kind.equals("batched"));
                benchmark.compareSnapshots(kind + ", uncompacted");
                benchmark.compact(admin);
                benchmark.compareSnapshots(kind + ", compacted");
                benchmark.receive(1);
                benchmark.receive(1000);
            }
        }
    }

    private void publish(boolean batched) throws Exception {
        Random random = new Random(1);
        BitSet keys = new BitSet();
        try (Producer<String> producer = client.newProducer(Schema.STRING)
                .topic(topic)
                .enableBatching(batched)
                .batchingMaxPublishDelay(1, java.util.concurrent.TimeUnit.SECONDS)
                .blockIfQueueFull(true)
                .maxPendingMessages(10_000)
                .create()) {
            for (int i = 0; i < MESSAGES; i++) {
                int key = i < KEYS ? i : random.nextInt(KEYS);
                keys.set(key);
                var unused = producer.newMessage()
                        .key("key-" + key)
                        .value("v".repeat(93) + (1_000_000 + i))
                        .sendAsync();
            }
            producer.flush();
        }
        liveKeys = keys.cardinality();
    }

    private void compact(PulsarAdmin admin) throws Exception {
        admin.topics().triggerCompaction(topic);
        while (admin.topics().compactionStatus(topic).status == Status.RUNNING) {
            Thread.sleep(200);
        }
        if (admin.topics().compactionStatus(topic).status != Status.SUCCESS) {
            throw new IllegalStateException(admin.topics().compactionStatus(topic).lastError);
        }
    }

    private void compareSnapshots(String label) throws Exception {
        long[] ours = new long[RUNS];
        long[] theirs = new long[RUNS];
        for (int run = -WARM_UPS; run < RUNS; run++) {
            long start = System.nanoTime();
            requireAllKeys(template.snapshot(topic, Schema.STRING).size());
            long middle = System.nanoTime();
            try (TableView<String> view =
                    client.newTableView(Schema.STRING).topic(topic).create()) {
                requireAllKeys(view.size());
            }
            ours[Math.max(run, 0)] = (middle - start) / 1_000_000;
            theirs[Math.max(run, 0)] = (System.nanoTime() - middle) / 1_000_000;
        }
        Arrays.sort(ours);
        Arrays.sort(theirs);
        System.out.printf(
                "%s: snapshot %s ms, TableView %s ms, ratio of medians %.2f%n",
                label, Arrays.toString(ours), Arrays.toString(theirs), (double) ours[RUNS / 2] / theirs[RUNS / 2]);
    }

    private void receive(int batchSize) {
        try (CompactedReader<String> reader = template.open(topic, Schema.STRING)) {
            long start = System.nanoTime();
            int count = 0;
            while (!reader.isCaughtUp() && System.nanoTime() - start < 5e9) {
                count += reader.receiveBatch(batchSize, Duration.ZERO).size();
            }
            System.out.printf("receive %d at a time: %.0f/s%n", batchSize, count * 1e9 / (System.nanoTime() - start));
        }
    }

    private void requireAllKeys(int count) {
        if (count != liveKeys) {
            throw new IllegalStateException("Got " + count + " of " + liveKeys + " keys.");
        }
    }
}
