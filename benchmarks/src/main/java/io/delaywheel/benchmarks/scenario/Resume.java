package io.delaywheel.benchmarks.scenario;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.benchmarks.rig.Database;
import io.delaywheel.engine.Engine;
import io.delaywheel.pulsar.CompactedBatchHandler;
import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.CompactedListener;
import io.delaywheel.spi.Checkpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.Schema;

/** A listener with a checkpoint: its first load in batches, and restarts after a few keys have changed. */
final class Resume {

    private static final int CHANGED = 100;

    private Resume() {}

    static void run(Bench bench, CompactedConsumerTemplate template, String topic, int keys)
            throws IOException, InterruptedException {
        try (Database database = bench.databases().create();
                HikariDataSource pool = new HikariDataSource();
                Producer<String> producer =
                        bench.client().newProducer(Schema.STRING).topic(topic).create()) {
            pool.setJdbcUrl(database.url());
            Checkpoint checkpoint = Engine.builder(pool).open().checkpoints().named("copy");
            AtomicInteger handled = new AtomicInteger();
            CompactedBatchHandler<String> batches = updates -> handled.addAndGet(updates.size());
            bench.record(
                    "checkpoint_load_ms", catchUp(() -> template.resume(topic, Schema.STRING, checkpoint, batches)));
            if (handled.get() != keys) {
                throw new IllegalStateException("The first load gave " + handled + " of " + keys + " keys.");
            }
            for (int run = 0; run < bench.runs(); run++) {
                for (int key = 0; key < CHANGED; key++) {
                    producer.newMessage().key("key-" + key).value("changed").send();
                }
                handled.set(0);
                bench.record(
                        "restart_ms",
                        catchUp(() -> template.resume(
                                topic, Schema.STRING, checkpoint, update -> handled.incrementAndGet())));
                bench.record("restart_calls", handled.get());
            }
        }
    }

    private static double catchUp(Supplier<CompactedListener> start) throws InterruptedException {
        long startNanos = System.nanoTime();
        try (CompactedListener listener = start.get()) {
            if (!listener.awaitCaughtUp(Duration.ofMinutes(5))) {
                throw new IllegalStateException("The listener has not caught up: " + listener.status());
            }
            return (System.nanoTime() - startNanos) / 1e6;
        }
    }
}
