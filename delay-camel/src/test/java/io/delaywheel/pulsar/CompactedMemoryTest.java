package io.delaywheel.pulsar;

import static io.delaywheel.pulsar.CompactedTopic.CLIENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import io.delaywheel.pulsar.CompactedReadException.Reason;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.pulsar.client.api.CryptoKeyReader;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.ProducerBuilder;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** With a limit of 1 MB, five of the large values here can wait in a reader, and three can be fetched ahead. */
@Timeout(120)
@Tag("ci")
class CompactedMemoryTest {

    private static final String PADDING = " ".repeat(50_000);
    private static final CompactedOptions SMALL =
            CompactedOptions.defaults().withMaxMemoryBytes(1 << 20).withFirstBackoff(Duration.ofMillis(10));

    private final CompactedConsumerTemplate template = new CompactedConsumerTemplate(CLIENT, SMALL);

    @AfterEach
    void close() {
        template.close();
    }

    @Test
    void aReaderHandsOverMoreThanFitsInOrderAndAFewAtATime() throws Exception {
        try (CompactedTopic topic = CompactedTopic.plain()) {
            topic.write(large(30));
            CompactedReader<String> reader = template.open(topic.name, Schema.STRING);

            List<String> first = spell(reader.receiveBatch(100, Duration.ZERO));

            assertThat(first).containsExactlyElementsOf(spelled(5));
            assertThat(reader.isCaughtUp()).isFalse();
            assertThat(drain(reader)).containsExactlyElementsOf(spelled(30).subList(5, 30));
            assertThat(reader.isCaughtUp()).isTrue();
        }
    }

    @Test
    void valuesComeAgainFromATrimmedLogWithoutAReplay() throws Exception {
        try (CompactedTopic topic = CompactedTopic.trimming()) {
            topic.write(large(20));
            topic.compact();
            CompactedTopic.ADMIN.topics().unload(topic.name);
            CompactedTopic.ADMIN.topics().trimTopic(topic.name);
            CompactedReader<String> reader = template.open(topic.name, Schema.STRING);
            reader.receive(Duration.ZERO);
            long replays = template.count(CompactedCount.REPLAYS);

            assertThat(drain(reader)).containsExactlyElementsOf(spelled(20).subList(1, 20));
            assertThat(template.count(CompactedCount.REPLAYS)).isEqualTo(replays);
        }
    }

    @Test
    void aValueThatIsCompactedAwayJustBeforeItIsFetchedAgainGivesWayToTheNewerOne() throws Exception {
        AtomicBoolean atNextFetch = new AtomicBoolean();
        try (CompactedTopic topic = CompactedTopic.plain()) {
            PulsarClient racing = (PulsarClient) Proxy.newProxyInstance(
                    getClass().getClassLoader(), new Class<?>[] {PulsarClient.class}, (proxy, method, arguments) -> {
                        if (method.getName().equals("newReader") && atNextFetch.getAndSet(false)) {
                            topic.write("k5=new", "k6=", "k8=8");
                            topic.compact();
                        }
                        return method.invoke(CLIENT, arguments);
                    });
            try (CompactedConsumerTemplate raced = new CompactedConsumerTemplate(racing, SMALL)) {
                topic.write(large(8));
                CompactedReader<String> reader = raced.open(topic.name, Schema.STRING);
                assertThat(reader.receiveBatch(100, Duration.ZERO)).hasSize(5);

                atNextFetch.set(true);

                assertThat(drain(reader)).containsExactly("k7=7", "k5=new", "k8=8");
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"0, false", "3, true"})
    void noValueIsStaleAmongWritesDeletesAndCompactions(int partitions, boolean batched) throws Exception {
        Random random = new Random(partitions);
        Map<String, String> latest = new HashMap<>();
        Map<String, String> copy = new HashMap<>();
        try (CompactedTopic topic = CompactedTopic.of(partitions, batched)) {
            CompactedReader<String> reader = template.open(topic.name, Schema.STRING);
            for (int round = 1; round <= 12; round++) {
                List<String> writes = new ArrayList<>();
                for (int i = 0; i < 10; i++) {
                    String key = "k" + random.nextInt(30);
                    String value = random.nextInt(5) == 0 ? "" : round + "." + i + PADDING;
                    latest.put(key, value.strip());
                    writes.add(key + "=" + value);
                }
                topic.write(writes.toArray(String[]::new));
                if (round % 5 == 0) {
                    topic.compact();
                }
                for (String update : spell(reader.receiveBatch(4, Duration.ZERO))) {
                    String[] parts = update.split("=", -1);
                    assertThat(parts[1]).as(parts[0]).isEqualTo(latest.get(parts[0]));
                    copy.put(parts[0], parts[1]);
                }
            }
            drain(reader).forEach(update -> copy.put(update.split("=", -1)[0], update.split("=", -1)[1]));
        }
        latest.values().removeIf(String::isEmpty);
        copy.values().removeIf(String::isEmpty);
        assertThat(copy).isEqualTo(latest);
    }

    @Test
    void chunkedValuesAreFetchedAgain() throws Exception {
        try (CompactedTopic topic = CompactedTopic.plain()) {
            send(producers(topic).enableChunking(true).chunkMaxMessageSize(20_000), 9);

            assertThat(drain(template.open(topic.name, Schema.STRING))).containsExactlyElementsOf(spelled(9));
        }
    }

    @Test
    void encryptedValuesAreFetchedAgain() throws Exception {
        CryptoKeyReader keys = CompactedEncryptionTest.newKeys();
        try (CompactedTopic topic = CompactedTopic.plain();
                CompactedConsumerTemplate decrypting = template.withOptions(SMALL.withCryptoKeyReader(keys))) {
            send(producers(topic).addEncryptionKey("prices").cryptoKeyReader(keys), 9);

            assertThat(drain(decrypting.open(topic.name, Schema.STRING))).containsExactlyElementsOf(spelled(9));
        }
    }

    @Test
    void aValueLargerThanTheLimitStillReachesAReader() throws Exception {
        try (CompactedTopic topic = CompactedTopic.plain()) {
            topic.write("k0=0" + PADDING.repeat(30), "k1=1" + PADDING.repeat(30));

            assertThat(drain(template.open(topic.name, Schema.STRING))).containsExactlyElementsOf(spelled(2));
        }
    }

    @Test
    void aReaderThatNobodyCallsStopsFetching() throws Exception {
        try (CompactedTopic topic = CompactedTopic.plain()) {
            CompactedReader<String> reader = template.open(topic.name, Schema.STRING);
            topic.write("k0=first");
            assertThat(drain(reader)).containsExactly("k0=first");

            topic.write(large(10));

            await().untilAsserted(() -> assertThat(topic.subscriptions()).hasSize(1));
            assertThat(drain(reader)).containsExactlyElementsOf(spelled(10));
        }
    }

    @ParameterizedTest
    @CsvSource({"20, 50000", "400, 1"})
    void aListenerTriesEveryKeyAgainThoughNotAllValuesOrRetriesFit(int keys, int padding) throws Exception {
        try (CompactedTopic topic = CompactedTopic.of(0, true)) {
            topic.write(writes(keys, " ".repeat(padding)));
            Set<String> failed = ConcurrentHashMap.newKeySet();
            Set<String> handled = ConcurrentHashMap.newKeySet();

            template.listen(topic.name, Schema.STRING, update -> {
                failed.add(update.key());
                if (failed.size() < keys) {
                    throw new IllegalStateException("not before every key has come");
                }
                handled.add(CompactedTopic.spell(update).strip());
            });

            await().atMost(Duration.ofSeconds(60)).until(() -> handled.size() >= keys);
            assertThat(handled).containsExactlyInAnyOrderElementsOf(spelled(keys));
        }
    }

    @Test
    void aSnapshotThatDoesNotFitIsRefusedWithTheSizeTheLimitAndTheSetting() throws Exception {
        try (CompactedTopic topic = CompactedTopic.plain()) {
            topic.write(large(15));
            topic.write(large(15));
            assertThat(template.snapshot(topic.name, Schema.STRING)).hasSize(15);

            topic.write("one more=" + PADDING);

            assertThatExceptionOfType(CompactedReadException.class)
                    .isThrownBy(() -> template.snapshot(topic.name, Schema.STRING))
                    .withMessageContainingAll("15 keys", "0.8 MB", "limit of 1.0 MB", "delay.compacted.max-memory-size")
                    .extracting(CompactedReadException::reason)
                    .isEqualTo(Reason.TOO_LARGE);
            await().untilAsserted(() -> assertThat(topic.subscriptions()).isEmpty());
        }
    }

    @Test
    void aListenerIsRefusedWhileItsKeysDoNotFitAndThenCatchesUp() throws Exception {
        try (CompactedTopic topic = CompactedTopic.of(0, true)) {
            topic.write(writes(2700, ""));
            Set<String> handled = ConcurrentHashMap.newKeySet();
            Set<Reason> failures = ConcurrentHashMap.newKeySet();
            CompactedListener listener = template.listen(topic.name, Schema.STRING, new CompactedHandler<>() {
                @Override
                public void onUpdate(Update<String> update) {
                    handled.add(CompactedTopic.spell(update));
                }

                @Override
                public void onReadFailure(RuntimeException failure) {
                    failures.add(((CompactedReadException) failure).reason());
                }
            });
            await().atMost(Duration.ofSeconds(60)).until(() -> failures.contains(Reason.TOO_LARGE));
            assertThat(handled).isEmpty();

            topic.write(IntStream.range(10, 2700).mapToObj(i -> "k" + i + "=").toArray(String[]::new));
            topic.compact();

            assertThat(listener.awaitCaughtUp(Duration.ofSeconds(60))).isTrue();
            assertThat(handled).containsExactlyInAnyOrderElementsOf(spelled(10));
        }
    }

    private static ProducerBuilder<String> producers(CompactedTopic topic) {
        return CLIENT.newProducer(Schema.STRING).topic(topic.name).enableBatching(false);
    }

    private static void send(ProducerBuilder<String> builder, int keys) throws Exception {
        try (Producer<String> producer = builder.create()) {
            for (int i = 0; i < keys; i++) {
                producer.newMessage().key("k" + i).value(i + PADDING).send();
            }
        }
    }

    private static String[] writes(int keys, String padding) {
        return spelled(keys).stream().map(write -> write + padding).toArray(String[]::new);
    }

    private static String[] large(int keys) {
        return writes(keys, PADDING);
    }

    private static List<String> spelled(int keys) {
        return IntStream.range(0, keys).mapToObj(i -> "k" + i + "=" + i).toList();
    }

    private static List<String> spell(List<Update<String>> updates) {
        return updates.stream().map(CompactedTopic::spell).map(String::strip).toList();
    }

    private static List<String> drain(CompactedReader<String> reader) {
        return CompactedTopic.drain(reader).stream().map(String::strip).toList();
    }
}
