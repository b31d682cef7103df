package io.delaywheel.pulsar;

import static io.delaywheel.pulsar.CompactedTopic.ADMIN;
import static io.delaywheel.pulsar.CompactedTopic.CLIENT;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.apache.pulsar.client.admin.LongRunningProcessStatus.Status;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Writers, compactions and unloads race a slow reader and snapshots. Each key has one writer, which numbers its writes,
 * so the promise can be checked for every answer. The seed fixes what each party does, though not how they interleave.
 * For a longer run: {@code -Dcompacted.rounds=200}.
 */
@Timeout(1800)
class CompactedPromiseTest {

    private static final int KEYS = 60;
    private static final int WRITERS = 2;
    private static final int ROUNDS = Integer.getInteger("compacted.rounds", 16);

    /** For each key, whether its nth write is a delete. Every key starts deleted. */
    private final List<List<Boolean>> deletes = IntStream.range(0, KEYS)
            .<List<Boolean>>mapToObj(key -> new CopyOnWriteArrayList<>(List.of(true)))
            .toList();

    private final AtomicIntegerArray acknowledged = new AtomicIntegerArray(KEYS);
    private final AtomicBoolean racing = new AtomicBoolean(true);
    private final Map<String, String> copy = new HashMap<>();

    @ParameterizedTest(name = "seed {0}, {1} partitions")
    @CsvSource({"11, 0", "12, 2"})
    void noAnswerIsOlderThanWhatWasAcknowledgedBeforeTheCall(long seed, int partitions) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (CompactedTopic topic = CompactedTopic.of(partitions, false);
                CompactedConsumerTemplate template = new CompactedConsumerTemplate(
                        CLIENT,
                        CompactedOptions.defaults().withReceiverQueueSize(8).withTimeout(Duration.ofSeconds(60)))) {
            CompactedReader<String> reader = template.open(topic.name, Schema.STRING);
            List<Future<?>> parties = new ArrayList<>();
            for (int i = 0; i < WRITERS; i++) {
                int writer = i;
                parties.add(threads.submit(() -> write(topic, writer, new Random(seed * 31 + writer))));
            }
            parties.add(threads.submit(() -> readSlowly(reader, new Random(seed))));
            parties.add(threads.submit(() -> takeSnapshots(template, topic)));

            disturb(topic, new Random(seed));
            racing.set(false);
            for (Future<?> party : parties) {
                party.get(120, SECONDS);
            }

            receive(reader, KEYS);
            Map<String, String> expected = new HashMap<>();
            for (int key = 0; key < KEYS; key++) {
                if (!deletes.get(key).get(acknowledged.get(key))) {
                    expected.put(Integer.toString(key), Integer.toString(acknowledged.get(key)));
                }
            }
            assertThat(expected).isNotEmpty();
            assertThat(copy).isEqualTo(expected);
            assertThat(template.snapshot(topic.name, Schema.STRING)).isEqualTo(expected);
            assertThat(template.count(CompactedCount.REPLAYS)).isPositive();
        } finally {
            racing.set(false);
            threads.shutdownNow();
        }
    }

    private static void disturb(CompactedTopic topic, Random random) throws Exception {
        for (int round = 0; round < ROUNDS; round++) {
            String partition =
                    topic.partitions().get(random.nextInt(topic.partitions().size()));
            Thread.sleep(random.nextInt(60));
            if (round % 4 == 3) {
                ADMIN.topics().unload(partition);
            } else {
                assertThat(CompactedTopic.compact(partition)).isEqualTo(Status.SUCCESS);
            }
        }
    }

    /** A burst writes a key at most once, so a resend after an unload cannot reorder a key's writes. */
    private Void write(CompactedTopic topic, int writer, Random random) throws Exception {
        try (Producer<String> producer = CLIENT.newProducer(Schema.STRING)
                .topic(topic.name)
                .enableBatching(writer == 0)
                .create()) {
            while (racing.get()) {
                List<CompletableFuture<?>> burst = new ArrayList<>();
                for (int key : random.ints(4, 0, KEYS / WRITERS)
                        .map(i -> i * WRITERS + writer)
                        .distinct()
                        .toArray()) {
                    boolean delete = random.nextInt(3) == 0;
                    int version = deletes.get(key).size();
                    deletes.get(key).add(delete);
                    burst.add(producer.newMessage()
                            .key(Integer.toString(key))
                            .value(delete ? null : Integer.toString(version))
                            .sendAsync()
                            .thenRun(() -> acknowledged.set(key, version)));
                }
                burst.forEach(CompletableFuture::join);
                Thread.sleep(random.nextInt(20));
            }
        }
        return null;
    }

    private Void readSlowly(CompactedReader<String> reader, Random random) throws InterruptedException {
        while (racing.get()) {
            receive(reader, 1 + random.nextInt(KEYS / 2));
            Thread.sleep(random.nextInt(3) == 0 ? random.nextInt(400) : 0);
        }
        return null;
    }

    private void receive(CompactedReader<String> reader, int max) {
        int[] floor = floor();
        for (Update<String> update : reader.receiveBatch(max, Duration.ofMillis(20))) {
            assertFresh(Integer.parseInt(update.key()), update.value(), floor);
            copy.compute(update.key(), (key, old) -> update.value());
        }
    }

    private Void takeSnapshots(CompactedConsumerTemplate template, CompactedTopic topic) {
        while (racing.get()) {
            int[] floor = floor();
            Map<String, String> snapshot = template.snapshot(topic.name, Schema.STRING);
            for (int key = 0; key < KEYS; key++) {
                assertFresh(key, snapshot.get(Integer.toString(key)), floor);
            }
        }
        return null;
    }

    private int[] floor() {
        return IntStream.range(0, KEYS).map(acknowledged::get).toArray();
    }

    private void assertFresh(int key, String value, int[] floor) {
        if (value != null) {
            assertThat(Integer.parseInt(value)).as("version of key %d", key).isGreaterThanOrEqualTo(floor[key]);
        } else {
            assertThat(deletes.get(key).lastIndexOf(true))
                    .as("last delete of key %d, which was said to be gone", key)
                    .isGreaterThanOrEqualTo(floor[key]);
        }
    }
}
