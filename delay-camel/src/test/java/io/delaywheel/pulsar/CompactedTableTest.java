package io.delaywheel.pulsar;

import static io.delaywheel.pulsar.CompactedTopic.CLIENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.delaywheel.pulsar.CompactedReadException.Reason;
import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.schema.SchemaInfo;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class CompactedTableTest {
    private final CompactedTopic topic = CompactedTopic.of(2, false);
    private final CompactedConsumerTemplate template = new CompactedConsumerTemplate(CLIENT);

    CompactedTableTest() throws Exception {}

    @AfterEach
    void close() throws Exception {
        template.close();
        topic.close();
    }

    @Test
    void getSeesEachWriteAtOnceAndMemoryFollowsByItself() throws Exception {
        topic.write("A=1", "A=2", "B=1");
        CompactedTable<String> table = template.table(topic.name, Schema.STRING);
        Map<String, String> view = table.asMap();
        assertThat(view).isEqualTo(Map.of("A", "2", "B", "1"));

        for (int i = 0; i < 50; i++) {
            topic.write("A=" + i);
            assertThat(table.get("A")).contains(Integer.toString(i));
        }
        topic.write("A=", "C=1");

        await().untilAsserted(() -> assertThat(view).isEqualTo(Map.of("B", "1", "C", "1")));
        assertThat(table.peek("A")).isEmpty();
        assertThat(table.peek("C")).contains("1");
        assertThat(table.size()).isEqualTo(2);
        assertThatThrownBy(() -> view.remove("B")).isInstanceOf(UnsupportedOperationException.class);
    }

    @Test
    void callsThatWaitTogetherShareACheckAndAnAcceptedAgeNeedsNone() throws Exception {
        topic.write("A=1");
        CountDownLatch decoding = new CountDownLatch(1);
        CountDownLatch goOn = new CountDownLatch(1);
        CompactedTable<String> table = template.table(topic.name, new StringSchemaThat(value -> {
            if (value.equals("slow")) {
                decoding.countDown();
                goOn.await();
            }
        }));
        topic.write("B=slow");
        decoding.await();
        long checks = template.count(CompactedCount.CHECKS);
        List<FutureTask<Optional<String>>> calls = Stream.generate(() -> new FutureTask<>(() -> table.get("B")))
                .limit(32)
                .toList();
        List<Thread> callers = calls.stream().map(Thread::new).toList();
        callers.forEach(Thread::start);
        await().until(() -> callers.stream().allMatch(caller -> caller.getState() == Thread.State.TIMED_WAITING));

        assertThat(table.get("A", Duration.ofHours(1))).contains("1");
        goOn.countDown();

        for (FutureTask<Optional<String>> call : calls) {
            assertThat(call.get()).contains("slow");
        }
        assertThat(template.count(CompactedCount.CHECKS) - checks).isBetween(2L, 8L);
    }

    @Test
    void aValueThatDoesNotDecodeFailsItsOwnKeyAloneAndHidesTheOldOne() throws Exception {
        topic.write("A=1", "B=1");
        CompactedTable<String> table = template.table(topic.name, new StringSchemaThat(Integer::parseInt));

        topic.write("A=one");

        assertThatThrownBy(() -> table.get("A"))
                .isInstanceOfSatisfying(
                        CompactedReadException.class,
                        e -> assertThat(e.reason()).isEqualTo(Reason.UNDECODABLE));
        assertThat(table.asMap()).isEqualTo(Map.of("B", "1"));
        assertThat(table.status().undecodableKeys()).isEqualTo(1);
        topic.write("A=");
        assertThat(table.get("A")).isEmpty();
        assertThat(table.status().undecodableKeys()).isZero();
    }

    @Test
    void aClosedTableAnswersNoGetAndLeavesNoSubscription() throws Exception {
        CompactedTable<String> table = template.table(topic.name, Schema.STRING);

        table.close();

        assertThatThrownBy(() -> table.get("A", Duration.ofHours(1))).isInstanceOf(IllegalStateException.class);
        assertThat(template.statuses()).isEmpty();
        await().untilAsserted(() -> assertThat(topic.subscriptions()).isEmpty());
    }

    @Test
    void aTopicThatDoesNotFitIsRefused() throws Exception {
        topic.write("A=1", "B=1", "C=1");

        assertThatThrownBy(
                        () -> template.withOptions(CompactedOptions.defaults().withMaxKeys(2))
                                .table(topic.name, Schema.STRING))
                .hasMessageContaining("maxKeys");
        assertThat(template.statuses()).isEmpty();
    }

    @Test
    @Tag("ci")
    void withoutItsBrokerGetFailsAndPeekAnswersAndTellsItsAge() throws Exception {
        try (LocalBroker broker = LocalBroker.builder()
                        .setting("defaultRetentionTimeInMinutes", -1)
                        .setting("defaultRetentionSizeInMB", -1)
                        .start();
                PulsarClient client =
                        PulsarClient.builder().serviceUrl(broker.serviceUrl()).build();
                CompactedConsumerTemplate own = new CompactedConsumerTemplate(
                        client, CompactedOptions.defaults().withTimeout(Duration.ofSeconds(3)))) {
            try (Producer<String> producer =
                    client.newProducer(Schema.STRING).topic("prices").create()) {
                producer.newMessage().key("A").value("1").send();
            }
            CompactedTable<String> table = own.tableInBackground("prices", Schema.STRING);
            assertThat(table.awaitCaughtUp(Duration.ofSeconds(60))).isTrue();

            broker.kill();
            CompactedTable<String> late = own.tableInBackground("prices", Schema.STRING);

            assertThatThrownBy(() -> table.get("A"))
                    .isInstanceOfSatisfying(
                            CompactedReadException.class,
                            e -> assertThat(e.reason()).isEqualTo(Reason.NOT_FRESH));
            assertThat(table.peek("A")).contains("1");
            assertThat(table.get("A", Duration.ofHours(1))).contains("1");
            assertThat(table.age().orElseThrow()).isGreaterThan(Duration.ofSeconds(2));
            assertThat(table.status().state()).isEqualTo(CompactedStatus.State.FAILING);
            assertThatThrownBy(() -> late.peek("A")).hasMessageContaining("awaitCaughtUp");

            broker.start();
            assertThat(late.awaitCaughtUp(Duration.ofSeconds(60))).isTrue();
            assertThat(late.get("A")).contains("1");
        }
    }

    /** Strings, each of which a test sees first. */
    private record StringSchemaThat(ThrowingConsumer<String> sees) implements Schema<String> {
        @Override
        public byte[] encode(String value) {
            return Schema.STRING.encode(value);
        }

        @Override
        public String decode(byte[] bytes) {
            String value = Schema.STRING.decode(bytes);
            sees.accept(value);
            return value;
        }

        @Override
        public SchemaInfo getSchemaInfo() {
            return Schema.STRING.getSchemaInfo();
        }

        @Override
        public Schema<String> clone() {
            return this;
        }
    }
}
