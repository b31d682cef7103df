package io.delaywheel.benchmarks.faults;

import io.delaywheel.benchmarks.rig.BrokerAdmin;
import io.delaywheel.benchmarks.rig.Processes;
import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.CompactedReadException;
import io.delaywheel.pulsar.CompactedTable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.slf4j.LoggerFactory;

/** A writer that numbers each key's values, compactions, and a table whose every {@code get} is checked against them. */
final class TableWorkload implements AutoCloseable {
    private static final String NAMESPACE = "public/compacted";
    private static final String TOPIC = NAMESPACE + "/prices";
    private static final int KEYS = 200;
    private static final int PARTITIONS = 4;

    private final PulsarClient client;
    private final CompactedTable<Integer> table;
    private final AtomicIntegerArray acknowledged = new AtomicIntegerArray(KEYS);
    private final Queue<String> stale = new ConcurrentLinkedQueue<>();
    private final AtomicLong answered = new AtomicLong();
    private final AtomicLong refused = new AtomicLong();
    private final AtomicLong compactions = new AtomicLong();
    private final List<Thread> threads;
    private volatile int lastKey;
    private volatile boolean stopping;

    TableWorkload(Brokers brokers) throws IOException {
        brokers.admin().createRetainingNamespace(NAMESPACE, true);
        brokers.admin().createPartitioned(TOPIC, PARTITIONS);
        client = PulsarClient.builder()
                .serviceUrl(brokers.serviceUrl())
                .maxBackoffInterval(1, TimeUnit.SECONDS)
                .build();
        Producer<Integer> producer = client.newProducer(Schema.INT32)
                .topic(TOPIC)
                .sendTimeout(0, TimeUnit.SECONDS)
                .create();
        table = new CompactedConsumerTemplate(client).table(TOPIC, Schema.INT32);
        threads = List.of(
                Processes.daemon("table-writer", () -> write(producer)),
                Processes.daemon("table-reader", this::read),
                Processes.daemon("compactions", () -> compact(brokers.admin())));
    }

    private void write(Producer<Integer> producer) {
        for (int version = 1; !stopping; version++) {
            int key = version % KEYS;
            producer.newMessage()
                    .key(Integer.toString(key))
                    .value(version)
                    .sendAsync()
                    .join();
            acknowledged.set(key, version);
            lastKey = key;
            Processes.sleep(20);
        }
    }

    private void read() {
        while (!stopping) {
            try {
                check(lastKey);
            } catch (CompactedReadException e) {
                refused.incrementAndGet();
            }
            Processes.sleep(20);
        }
    }

    private void check(int key) {
        int floor = acknowledged.get(key);
        int version = table.get(Integer.toString(key)).orElse(0);
        answered.incrementAndGet();
        if (version < floor) {
            stale.add(" key " + key + " gave " + version + " after " + floor + " at " + System.currentTimeMillis());
        }
    }

    private void compact(BrokerAdmin admin) {
        for (int round = 0; !stopping; round++) {
            Processes.sleep(5_000);
            try {
                admin.startCompaction(TOPIC + "-partition-" + round % PARTITIONS);
                compactions.incrementAndGet();
            } catch (IOException e) {
                LoggerFactory.getLogger(TableWorkload.class).debug("A fault has kept a compaction from starting", e);
            }
        }
    }

    /** With the faults over, every key must be readable. */
    void judge(Verdict verdict, Map<String, Long> figures) throws InterruptedException {
        stopping = true;
        for (Thread thread : threads) {
            thread.join();
        }
        IntStream.range(0, KEYS).forEach(this::check);
        stale.forEach(evidence -> verdict.add(Finding.STALE_READ, () -> evidence));
        figures.put("answers of a compacted table", answered.get());
        figures.put("calls that it failed, being unable to check", refused.get());
        figures.put("compactions started", compactions.get());
    }

    @Override
    public void close() throws PulsarClientException {
        stopping = true;
        table.close();
        client.shutdown();
    }
}
