package io.delaywheel.pulsar;

import static io.delaywheel.pulsar.CompactedTopic.ADMIN;
import static io.delaywheel.pulsar.CompactedTopic.CLIENT;
import static io.delaywheel.pulsar.CompactedTopic.drain;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class CompactedReadingTest {

    private final CompactedConsumerTemplate template = new CompactedConsumerTemplate(CLIENT);

    /** Fetches so little ahead that a compaction overtakes it. */
    private final CompactedConsumerTemplate lagging =
            template.withOptions(CompactedOptions.defaults().withReceiverQueueSize(1));

    @AfterEach
    void closeReaders() {
        template.close();
        lagging.close();
    }

    @ParameterizedTest
    @CsvSource({"1000, 4, 1 2 3 4", "1, 1, 1 3 4"})
    void aPlainConsumerGivesStaleValuesAndOursDoesNot(int queueSize, int prefetched, String stale) throws Exception {
        try (CompactedTopic topic = CompactedTopic.plain()) {
            topic.write("A=1", "A=2", "A=3", "B=4");
            try (Consumer<String> plain = CLIENT.newConsumer(Schema.STRING)
                    .topic(topic.name)
                    .subscriptionName("plain")
                    .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest)
                    .readCompacted(true)
                    .receiverQueueSize(queueSize)
                    .subscribe()) {
                CompactedReader<String> ours = template.open(topic.name, Schema.STRING);
                await().until(() -> ADMIN.topics()
                                .getStats(topic.name)
                                .getSubscriptions()
                                .get("plain")
                                .getMsgOutCounter()
                        == prefetched);
                topic.compact();

                List<String> values = new ArrayList<>();
                while (!values.contains("4")) {
                    values.add(plain.receive(10, SECONDS).getValue());
                }
                assertThat(String.join(" ", values)).isEqualTo(stale);
                assertThat(drain(ours)).containsExactly("A=3", "B=4");
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"0, false", "0, true", "3, false", "3, true"})
    @Tag("ci")
    void aSnapshotIsTheSameBeforeAndAfterCompaction(int partitions, boolean batched) throws Exception {
        try (CompactedTopic topic = CompactedTopic.of(partitions, batched)) {
            assertThat(template.snapshot(topic.name, Schema.STRING)).isEmpty();
            topic.write("A=1", "C=1", "A=2", "D=1", "A=3", "B=4", "C=", "D=");
            assertThat(template.snapshot(topic.name, Schema.STRING)).isEqualTo(Map.of("A", "3", "B", "4"));
            topic.compact();
            assertThat(template.snapshot(topic.name, Schema.STRING)).isEqualTo(Map.of("A", "3", "B", "4"));
            topic.write("A=5", "B=", "C=6");
            assertThat(template.snapshot(topic.name, Schema.STRING)).isEqualTo(Map.of("A", "5", "C", "6"));
            topic.write("A=", "C=");
            topic.compact();
            assertThat(template.snapshot(topic.name, Schema.STRING)).isEmpty();
            await().untilAsserted(() -> assertThat(topic.subscriptions()).isEmpty());
        }
    }

    @Test
    void updatesComeInTheOrderOfEachKeysLatestWrite() throws Exception {
        try (CompactedTopic topic = CompactedTopic.plain()) {
            topic.write("A=1", "B=1", "C=1", "D=1", "A=2");
            CompactedReader<String> reader = template.open(topic.name, Schema.STRING);
            assertThat(reader.receive(Duration.ZERO).map(CompactedTopic::spell)).contains("B=1");
            assertThat(reader.isCaughtUp()).isFalse();

            topic.write("E=1", "C=2", "B=", "D=");

            assertThat(drain(reader)).containsExactly("A=2", "E=1", "C=2", "B=");
            assertThat(reader.isCaughtUp()).isTrue();
        }
    }

    @Test
    void partitionsAreMergedByPublishTime() throws Exception {
        try (CompactedTopic topic = CompactedTopic.of(3, false)) {
            List<String> writes = List.of("F=1", "A=1", "E=1", "B=1", "D=1", "C=1");
            for (String write : writes) {
                topic.write(write);
                awaitNextMillisecond();
            }
            assertThat(drain(template.open(topic.name, Schema.STRING))).isEqualTo(writes);
        }
    }

    @Test
    void aKeyThatIsAlwaysWrittenLastDoesNotStarve() throws Exception {
        try (CompactedTopic topic = CompactedTopic.of(0, true)) {
            CompactedReader<String> reader = template.open(topic.name, Schema.STRING);
            Set<String> seen = new HashSet<>();
            for (int round = 0; round < 6; round++) {
                topic.write("A=" + round, "B=" + round, "C=" + round);
                Update<String> update = reader.receive(Duration.ZERO).orElseThrow();
                assertThat(update.value()).isEqualTo(Integer.toString(round));
                seen.add(update.key());
            }
            assertThat(seen).containsExactlyInAnyOrder("A", "B", "C");
        }
    }

    @Test
    void aBatchPaysForOneCheck() throws Exception {
        try (CompactedTopic topic = CompactedTopic.of(0, true)) {
            topic.write(IntStream.range(0, 50).mapToObj(i -> "k" + i + "=1").toArray(String[]::new));
            CompactedReader<String> reader = template.open(topic.name, Schema.STRING);
            long checks = template.count(CompactedCount.CHECKS);

            assertThat(reader.receiveBatch(30, Duration.ZERO)).hasSize(30);
            assertThat(reader.receiveBatch(30, Duration.ofDays(1))).hasSize(20);

            assertThat(template.count(CompactedCount.CHECKS)).isEqualTo(checks + 2);
        }
    }

    @Test
    void aWaitingReceiveTimesOutOrGetsTheNextWrite() throws Exception {
        try (CompactedTopic topic = CompactedTopic.of(2, false)) {
            CompactedReader<String> reader = template.open(topic.name, Schema.STRING);
            assertThat(reader.receive(Duration.ofMillis(50))).isEmpty();
            var waiting = CompletableFuture.supplyAsync(() -> reader.receive(Duration.ofSeconds(Long.MAX_VALUE)));
            topic.write("A=1");
            assertThat(waiting.get(30, SECONDS).map(CompactedTopic::spell)).contains("A=1");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"A= C=1", "A=", "B=2 A= B=3"})
    void aDeleteThatWasCompactedAwayWhileTheReaderLaggedIsReported(String later) throws Exception {
        try (CompactedTopic topic = CompactedTopic.plain()) {
            topic.write("A=1", "B=1");
            CompactedReader<String> reader = lagging.open(topic.name, Schema.STRING);
            assertThat(drain(reader)).containsExactly("A=1", "B=1");

            topic.write("filler=1");
            topic.write(later.split(" "));
            topic.compact();

            List<Update<String>> updates = reader.receiveBatch(10, Duration.ZERO);
            assertThat(updates).filteredOn(Update::isDeleted).singleElement().satisfies(delete -> {
                assertThat(delete.key()).isEqualTo("A");
                assertThat(delete.publishTime())
                        .as("time of a delete that was never read")
                        .isEmpty();
            });
            assertThat(updates).extracting(CompactedTopic::spell).doesNotContain("B=1", "B=2");
            assertThat(drain(reader)).isEmpty();
            assertThat(template.count(CompactedCount.REPLAYS)).isEqualTo(1);
        }
    }

    @Test
    void aValueThatWaitsIsDroppedWhenItsDeleteIsCompactedAway() throws Exception {
        try (CompactedTopic topic = CompactedTopic.plain()) {
            topic.write("A=1", "B=1");
            CompactedReader<String> reader = lagging.open(topic.name, Schema.STRING);
            topic.write("B=2", "A=");
            topic.compact();
            assertThat(drain(reader)).containsExactly("B=2");
        }
    }

    @Test
    void readsALogThatIsTrimmedToNothing() throws Exception {
        try (CompactedTopic topic = CompactedTopic.trimming()) {
            topic.write("A=1", "B=1", "C=1", "C=");
            compactAndTrim(topic);
            CompactedReader<String> reader = lagging.open(topic.name, Schema.STRING);
            assertThat(drain(reader)).containsExactly("A=1", "B=1");
            long replays = template.count(CompactedCount.REPLAYS);
            assertThat(drain(reader)).isEmpty();
            assertThat(template.count(CompactedCount.REPLAYS)).isEqualTo(replays);

            topic.write("B=2", "A=");
            compactAndTrim(topic);

            assertThat(drain(reader)).containsExactly("B=2", "A=");
            topic.write("A=3");
            assertThat(drain(reader)).containsExactly("A=3");
        }
    }

    private static void compactAndTrim(CompactedTopic topic) throws Exception {
        topic.compact();
        await().atMost(30, SECONDS).pollInterval(300, MILLISECONDS).until(() -> {
            ADMIN.topics().unload(topic.name);
            ADMIN.topics().trimTopic(topic.name);
            return ADMIN.topics().getInternalStats(topic.name).numberOfEntries == 0;
        });
    }

    @Test
    void aNewLedgerOrAChunkedMessageCostsNoReplay() throws Exception {
        try (CompactedTopic topic = CompactedTopic.plain();
                Producer<String> chunking = CLIENT.newProducer(Schema.STRING)
                        .topic(topic.name)
                        .enableBatching(false)
                        .enableChunking(true)
                        .chunkMaxMessageSize(1000)
                        .create()) {
            topic.write("A=1");
            ADMIN.topics().unload(topic.name);
            topic.write("B=1");
            chunking.newMessage().key("C").value("c".repeat(3000)).send();
            topic.write("D=1");

            assertThat(template.snapshot(topic.name, Schema.STRING))
                    .containsExactly(entry("A", "1"), entry("B", "1"), entry("C", "c".repeat(3000)), entry("D", "1"));
            assertThat(template.count(CompactedCount.REPLAYS)).isZero();
        }
    }

    @ParameterizedTest
    @CsvSource({"false, last=1", "true, last=1", "true, last="})
    @Tag("ci")
    void aLargeCompactedTopicIsReadOnce(boolean batched, String lastWrite) throws Exception {
        try (CompactedTopic topic = CompactedTopic.of(0, batched)) {
            topic.write(IntStream.range(0, 1500)
                    .mapToObj(i -> (i % 5 == 0 ? "hot" : "k" + i) + "=" + i)
                    .toArray(String[]::new));
            topic.write("hot=last", lastWrite);
            topic.compact();

            assertThat(template.snapshot(topic.name, Schema.STRING))
                    .hasSize(lastWrite.endsWith("=") ? 1201 : 1202)
                    .containsEntry("hot", "last");
            assertThat(template.count(CompactedCount.MESSAGES)).isLessThanOrEqualTo(1202);
        }
    }

    @Test
    void knownKeysThatAreGoneAreNamed() throws Exception {
        try (CompactedTopic topic = CompactedTopic.plain()) {
            topic.write("A=1", "B=1", "C=1", "B=");
            topic.compact();
            topic.write("C=");
            List<String> known = List.of("A", "B", "C", "never");

            Snapshot<String> snapshot = template.snapshot(topic.name, Schema.STRING, known);

            assertThat(snapshot).isEqualTo(Map.of("A", "1"));
            assertThat(snapshot.gone()).containsExactlyInAnyOrder("B", "C", "never");
            assertThat(drain(template.open(topic.name, Schema.STRING, known)))
                    .containsExactlyInAnyOrder("A=1", "B=", "C=", "never=");
        }
    }

    @Test
    void followsAKeyIntoAPartitionThatIsAddedLater() throws Exception {
        try (CompactedTopic topic = CompactedTopic.of(1, false)) {
            topic.write("A=1", "B=1");
            CompactedReader<String> reader = template.open(topic.name, Schema.STRING);
            ADMIN.topics().updatePartitionedTopic(topic.name, 2);
            try (Producer<String> added = CLIENT.newProducer(Schema.STRING)
                    .topic(topic.name + "-partition-1")
                    .create()) {
                added.newMessage().key("A").value("2").send();
                added.newMessage().key("C").value("1").send();
                assertThat(drain(reader)).containsExactly("B=1", "A=2", "C=1");
                awaitNextMillisecond();
                try (Producer<String> first = CLIENT.newProducer(Schema.STRING)
                        .topic(topic.name + "-partition-0")
                        .create()) {
                    first.newMessage().key("C").value(null).send();
                }
            }
            assertThat(drain(reader)).containsExactly("C=");
            assertThat(template.snapshot(topic.name, Schema.STRING)).isEqualTo(Map.of("A", "2", "B", "1"));
        }
    }

    @Test
    void aReaderThatKeepsUpShowsNoBacklogAndLeavesNoSubscription() throws Exception {
        try (CompactedTopic topic = CompactedTopic.of(0, true)) {
            try (CompactedReader<String> reader = template.open(topic.name, Schema.STRING)) {
                topic.write("A=1", "B=1");
                topic.write("A=2", "C=1");
                drain(reader);
                await().untilAsserted(() -> assertThat(ADMIN.topics()
                                .getStats(topic.name)
                                .getSubscriptions()
                                .values())
                        .hasSize(2)
                        .allSatisfy(stats -> assertThat(stats.getMsgBacklog()).isZero()));
            }
            await().untilAsserted(() -> assertThat(topic.subscriptions()).isEmpty());
        }
    }

    private static void awaitNextMillisecond() {
        long now = System.currentTimeMillis();
        await().pollInterval(1, MILLISECONDS).until(() -> System.currentTimeMillis() > now);
    }
}
