package example.matrix;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import example.matrix.Shop.OrderTimeout;
import io.delaywheel.CancelOutcome;
import io.delaywheel.Due;
import io.delaywheel.camel.PulsarClientSource;
import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.intake.OriginalId;
import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.test.broker.EntryFilters;
import io.delaywheel.test.broker.LocalBroker;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import org.apache.pulsar.PulsarVersion;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.transaction.support.TransactionTemplate;

@SpringBootTest(
        properties = {
            "delay.intake.topics=filtered",
            "delay.intake.inboxes.later=target",
            "delay.destinations.once.exactly-once=true"
        })
class MatrixTest {

    private static final LocalBroker BROKER = EntryFilters.brokerWith("delaywheel")
            .version(System.getProperty("matrix.broker"))
            .setting("brokerDeduplicationEnabled", true)
            .start();

    @Autowired
    DelayTemplate delayTemplate;

    @Autowired
    PulsarClientSource pulsar;

    @DynamicPropertySource
    static void broker(DynamicPropertyRegistry settings) {
        settings.add("delay.pulsar.service-url", BROKER::serviceUrl);
    }

    @Test
    void thePartsAreThoseOfTheRow(@Autowired JdbcTemplate jdbc) throws Exception {
        assertThat(SpringBootVersion.getVersion()).isEqualTo(System.getProperty("matrix.boot"));
        assertThat(PulsarVersion.getVersion()).isEqualTo(System.getProperty("matrix.client"));
        assertThat(admin("GET", "brokers/version")).contains(System.getProperty("matrix.broker"));
        assertThat(Runtime.version().feature()).isEqualTo(Integer.getInteger("matrix.jdk"));
        assertThat(jdbc.queryForObject("SHOW server_version", String.class))
                .startsWith(System.getProperty("matrix.postgresql") + ".");
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "once"})
    void onlyTheUnpaidOrderTimesOutAndNotEarly(
            String topic, @Autowired Shop shop, @Autowired TransactionTemplate transactions) throws Exception {
        transactions.executeWithoutResult(transaction -> {
            shop.place(topic, "undone");
            transaction.setRollbackOnly();
        });
        shop.place(topic, "paid");
        shop.pay(topic, "paid");
        OrderTimeout unpaid = shop.place(topic, "unpaid");

        try (Consumer<OrderTimeout> consumer = subscribe(topic, Schema.JSON(OrderTimeout.class))) {
            Message<OrderTimeout> first = consumer.receive(60, SECONDS);
            assertThat(first.getValue()).isEqualTo(unpaid);
            assertThat(first.getPublishTime()).isGreaterThanOrEqualTo(Long.parseLong(first.getProperty("DELAY_DUE")));
        }
    }

    @Test
    void aCompactedReadGivesTheLatestValues(@Autowired CompactedConsumerTemplate compacted) throws Exception {
        try (Consumer<String> keepsThem = subscribe("prices", Schema.STRING);
                Producer<String> producer = producer("prices")) {
            for (String price : "A1 B1 C1 A2".split(" ")) {
                producer.newMessage().key(price.substring(0, 1)).value(price).send();
            }
            admin("PUT", "persistent/public/default/prices/compaction");
            await().atMost(60, SECONDS)
                    .until(() -> admin("GET", "persistent/public/default/prices/compaction")
                            .contains("SUCCESS"));
            producer.newMessage().key("B").value("B2").send();
            producer.newMessage().key("C").value(null).send();

            assertThat(compacted.snapshot("prices", Schema.STRING)).isEqualTo(Map.of("A", "A2", "B", "B2"));
        }
    }

    @ParameterizedTest
    @CsvSource({"filtered, filtered", "later, target"})
    void intakeKeepsTheProducersIdsAndCanCancel(String from, String to) throws Exception {
        try (Consumer<String> consumer = subscribe(to, Schema.STRING);
                Producer<String> producer = producer(from)) {
            MessageId paid =
                    producer.newMessage().value("paid").deliverAfter(1, HOURS).send();
            MessageId unpaid =
                    producer.newMessage().value("unpaid").deliverAfter(1, HOURS).send();
            await().atMost(60, SECONDS).until(() -> delayTemplate.find(unpaid).isPresent());

            assertThat(delayTemplate.cancel(paid)).isEqualTo(CancelOutcome.CANCELLED);
            delayTemplate.reschedule(unpaid, Due.after(Duration.ZERO));

            Message<String> copy = consumer.receive(60, SECONDS);
            assertThat(copy.getValue()).isEqualTo("unpaid");
            assertThat(copy.getProperty("DELAY_ID")).isEqualTo(unpaid.toString());
            assertThat(OriginalId.of(copy)).isEqualTo(unpaid);
        }
    }

    private Producer<String> producer(String topic) throws PulsarClientException {
        return pulsar.client().newProducer(Schema.STRING).topic(topic).create();
    }

    private <T> Consumer<T> subscribe(String topic, Schema<T> schema) throws PulsarClientException {
        return pulsar.client()
                .newConsumer(schema)
                .topic(topic)
                .subscriptionName("matrix")
                .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest)
                .subscribe();
    }

    private static String admin(String method, String path) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create(BROKER.adminUrl() + "/admin/v2/" + path))
                .version(HttpClient.Version.HTTP_1_1)
                .method(method, HttpRequest.BodyPublishers.noBody())
                .build();
        HttpResponse<String> response = HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
        assertThat(response.statusCode()).as(response.body()).isLessThan(300);
        return response.body();
    }
}
