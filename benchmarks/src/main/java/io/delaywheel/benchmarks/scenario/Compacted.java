package io.delaywheel.benchmarks.scenario;

import io.delaywheel.Destination;
import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.CompactedReader;
import io.delaywheel.pulsar.CompactedTable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.TableView;

/**
 * A snapshot and a table of 1,000,000 messages over 100,000 keys beside Pulsar's {@code TableView}, before and after compaction, and
 * the rates of single and batch receive. Both sides share one client, take turns to go first, and must give every key's
 * last value.
 */
final class Compacted {

    private static final long WARM_UP_NANOS = Duration.ofSeconds(12).toNanos();
    private static final long RECEIVE_NANOS = Duration.ofSeconds(1).toNanos();
    private static final String FILLER = "v".repeat(90);

    private final Bench bench;
    private final CompactedConsumerTemplate template;
    private final String topic;
    private final Map<String, String> expected = new HashMap<>();

    private Compacted(Bench bench) {
        this.bench = bench;
        this.template = new CompactedConsumerTemplate(bench.client());
        this.topic = Destination.of("public/" + bench.newTopic() + "/prices").topic();
    }

    static void run(Bench bench) throws Exception {
        Compacted compacted = new Compacted(bench);
        compacted.compare();
        TableLookUps.run(bench, compacted.template, compacted.topic, compacted.expected);
        compacted.receive("receive_per_second", 1);
        compacted.receive("receive_100_per_second", 100);
        compacted.receive("receive_1000_per_second", 1_000);
        Resume.run(bench, compacted.template, compacted.topic, compacted.expected.size());
    }

    private void compare() throws Exception {
        bench.admin().createRetainingNamespace(topic.substring("persistent://".length(), topic.lastIndexOf('/')));
        bench.say("publishing");
        publish();
        compareSnapshots("uncompacted_", bench.runs());
        bench.say("compacting");
        bench.admin().compact(topic);
        // These are short, and so vary more.
        compareSnapshots("", 7 * bench.runs());
    }

    private void publish() throws IOException {
        int messages = bench.scaled(1_000_000, 10_000);
        int keys = messages / 10;
        Random random = new Random(1);
        CompletableFuture<?> last = CompletableFuture.completedFuture(null);
        try (Producer<String> producer = bench.client()
                .newProducer(Schema.STRING)
                .topic(topic)
                .blockIfQueueFull(true)
                .maxPendingMessages(10_000)
                .create()) {
            for (int i = 0; i < messages; i++) {
                String key = "key-" + (i < keys ? i : random.nextInt(keys));
                String value = FILLER + (1_000_000_000 + i);
                expected.put(key, value);
                last = producer.newMessage().key(key).value(value).sendAsync();
            }
            last.join();
        }
    }

    private void compareSnapshots(String prefix, int runs) throws IOException {
        bench.say("warming up");
        long start = System.nanoTime();
        do {
            snapshotMillis();
            tableMillis();
            tableViewMillis();
        } while (System.nanoTime() - start < WARM_UP_NANOS);
        List<Bench.Step> loads = new ArrayList<>(List.of(
                () -> bench.record(prefix + "snapshot_ms", snapshotMillis()),
                () -> bench.record(prefix + "table_ms", tableMillis()),
                () -> bench.record(prefix + "table_view_ms", tableViewMillis())));
        for (int run = 0; run < runs; run++) {
            for (Bench.Step load : loads) {
                load.run();
            }
            Collections.rotate(loads, 1);
        }
    }

    private double tableMillis() {
        long start = System.nanoTime();
        CompactedTable<String> table = template.table(topic, Schema.STRING);
        table.close();
        double millis = (System.nanoTime() - start) / 1e6;
        check("The table", table.size(), table.asMap()::get);
        return millis;
    }

    private double snapshotMillis() {
        long start = System.nanoTime();
        Map<String, String> snapshot = template.snapshot(topic, Schema.STRING);
        double millis = (System.nanoTime() - start) / 1e6;
        check("The snapshot", snapshot.size(), snapshot::get);
        return millis;
    }

    /** With its close, since a snapshot also waits for its subscriptions to go. */
    private double tableViewMillis() throws IOException {
        long start = System.nanoTime();
        TableView<String> view =
                bench.client().newTableView(Schema.STRING).topic(topic).create();
        view.close();
        double millis = (System.nanoTime() - start) / 1e6;
        check("The TableView", view.size(), view::get);
        return millis;
    }

    private void check(String what, int size, Function<String, ?> valueOf) {
        if (size != expected.size()
                || !expected.entrySet().stream().allMatch(key -> key.getValue().equals(valueOf.apply(key.getKey())))) {
            throw new IllegalStateException(what + " is not the last value of each of " + expected.size() + " keys.");
        }
    }

    /** The topic has been read by then, so this is the price of the freshness check and of handing over. */
    private void receive(String metric, int batchSize) {
        for (int run = -1; run < bench.runs(); run++) {
            try (CompactedReader<String> reader = template.open(topic, Schema.STRING)) {
                long start = System.nanoTime();
                int count = 0;
                while (!reader.isCaughtUp() && System.nanoTime() - start < RECEIVE_NANOS) {
                    count += reader.receiveBatch(batchSize, Duration.ZERO).size();
                }
                if (run >= 0) {
                    bench.record(metric, count * 1e9 / (System.nanoTime() - start));
                }
            }
        }
    }
}
