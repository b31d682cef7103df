package io.delaywheel.pulsar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.transaction.Transaction;
import org.apache.pulsar.common.policies.data.RetentionPolicies;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Pulsar's transactions leave markers and aborted messages in the log, which no reader gets. */
@Tag("ci")
@Timeout(1800)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CompactedTransactionsTest {
    private static final String NAMESPACE = "public/retaining";

    private LocalBroker broker;
    private PulsarClient client;
    private PulsarAdmin admin;

    @BeforeAll
    void start() throws Exception {
        broker = LocalBroker.builder()
                .setting("transactionCoordinatorEnabled", true)
                .start();
        admin = PulsarAdmin.builder().serviceHttpUrl(broker.adminUrl()).build();
        admin.namespaces().createNamespace(NAMESPACE);
        admin.namespaces().setRetention(NAMESPACE, new RetentionPolicies(-1, -1));
        client = PulsarClient.builder()
                .serviceUrl(broker.serviceUrl())
                .enableTransaction(true)
                .build();
    }

    @AfterAll
    void stop() throws Exception {
        client.close();
        admin.close();
        broker.close();
    }

    @ParameterizedTest(name = "seed {0}, {1} partitions")
    @CsvSource({"21, 0", "22, 2"})
    void thePromiseHoldsBesideCommittedAbortedAndOpenTransactions(long seed, int partitions) throws Exception {
        try (CompactedTopic topic = new CompactedTopic(client, admin, NAMESPACE, partitions, false)) {
            CompactedPromiseTest.race(topic, seed, true);
        }
    }

    @Test
    void aLogThatEndsInAnyKindOfTransactionIsRead() throws Exception {
        try (CompactedTopic topic = new CompactedTopic(client, admin, NAMESPACE, 0, false);
                Producer<String> producer =
                        client.newProducer(Schema.STRING).topic(topic.name).create();
                CompactedConsumerTemplate template = new CompactedConsumerTemplate(client)) {
            CompactedTable<String> table = template.table(topic.name, Schema.STRING);
            Consumer<Map<String, String>> holds = expected -> {
                assertThat(table.get("A")).isEqualTo(Optional.ofNullable(expected.get("A")));
                assertThat(table.asMap()).isEqualTo(expected);
                assertThat(template.snapshot(topic.name, Schema.STRING)).isEqualTo(expected);
            };

            write(producer, "first, and aborted").abort().get();
            holds.accept(Map.of());

            Transaction open = write(producer, "1");
            holds.accept(Map.of());
            open.commit().get();
            holds.accept(Map.of("A", "1"));

            open = write(producer, "2");
            topic.write("B=1");
            holds.accept(Map.of("A", "1"));
            topic.compact();
            holds.accept(Map.of("A", "1"));
            open.abort().get();
            holds.accept(Map.of("A", "1", "B", "1"));

            write(producer, null).abort().get();
            topic.compact();
            holds.accept(Map.of("A", "1", "B", "1"));

            write(producer, null).commit().get();
            topic.compact();
            holds.accept(Map.of("B", "1"));
        }
    }

    /** Ends that follow each other closely, beside checks, are those that a broker can miss. */
    @Test
    void aTableFollowsEachCommitThoughTheBrokerMayNameAnOldEnd() throws Exception {
        try (CompactedTopic topic = new CompactedTopic(client, admin, NAMESPACE, 0, false);
                Producer<String> producer = client.newProducer(Schema.STRING)
                        .topic(topic.name)
                        .enableBatching(false)
                        .create();
                CompactedConsumerTemplate template = new CompactedConsumerTemplate(client)) {
            CompactedTable<String> table = template.table(topic.name, Schema.STRING);
            Random random = new Random(23);
            for (int round = 0; round < 100; round++) {
                String value = Integer.toString(round);
                write(producer, "aborted").abort().get();
                CompletableFuture<Void> committed = write(producer, value).commit();
                Thread.sleep(random.nextInt(8));
                table.get("A");
                committed.get();

                await().pollDelay(Duration.ZERO)
                        .pollInterval(Duration.ofMillis(2))
                        .until(() -> table.peek("A").equals(Optional.of(value)));
            }
        }
    }

    private Transaction write(Producer<String> producer, String value) throws Exception {
        Transaction transaction = client.newTransaction().build().get();
        producer.newMessage(transaction).key("A").value(value).send();
        return transaction;
    }
}
