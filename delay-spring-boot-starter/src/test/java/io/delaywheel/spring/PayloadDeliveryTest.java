package io.delaywheel.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.delaywheel.Due;
import io.delaywheel.Limits;
import io.delaywheel.Receipt;
import io.delaywheel.StoredMessage;
import io.delaywheel.camel.DelayHeaders;
import io.delaywheel.pulsar.payload.KeptOnRetry;
import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.camel.ProducerTemplate;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.backoff.BackOff;
import org.springframework.util.backoff.FixedBackOff;

/** Schemas, and what a retry keeps, on a real broker. */
@ExtendWith(OutputCaptureExtension.class)
@Tag("ci")
class PayloadDeliveryTest {

    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final Duration MONTH = Duration.ofDays(30);
    private static final BackOff AT_ONCE = new FixedBackOff(0, 5);
    private static final BackOff HOURLY = new FixedBackOff(3_600_000, 5);

    private static ConfigurableApplicationContext app;
    private static DelayTemplate delayTemplate;
    private static PulsarClient client;

    private final String topic = "payloads-" + UUID.randomUUID();

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    @JsonSubTypes({@JsonSubTypes.Type(Placed.class), @JsonSubTypes.Type(Paid.class)})
    public sealed interface Event {}

    public record Placed(int items) implements Event {}

    public record Paid(int cents) implements Event {}

    static class Shop {
        @DelayedSend(to = "#{#to}", delay = "0s", key = "'k'", schemaClass = Event.class)
        public Event announce(String to, Event event) {
            return event;
        }
    }

    @BeforeAll
    static void start() throws Exception {
        app = TestApp.delivering(Shop.class).start();
        delayTemplate = app.getBean(DelayTemplate.class);
        client = PulsarClient.builder()
                .serviceUrl(LocalBroker.shared().serviceUrl())
                .build();
    }

    @AfterAll
    static void stop() throws Exception {
        app.close();
        client.close();
    }

    private <T> Consumer<T> subscribe(Schema<T> schema) throws Exception {
        return client.newConsumer(schema).topic(topic).subscriptionName("test").subscribe();
    }

    private static <T> Message<T> next(Consumer<T> consumer) throws Exception {
        Message<T> message = consumer.receive((int) PATIENCE.toSeconds(), SECONDS);
        assertThat(message).as("a message on %s", consumer.getTopic()).isNotNull();
        return message;
    }

    private DelayedMessageBuilder now(Object payload) {
        return delayTemplate.message(payload).to(topic).delay(Duration.ZERO).key("k");
    }

    private static StoredMessage retried(DelayTemplate template, Message<?> message) {
        return template.find(
                        template.retry(message, HOURLY).receipt().orElseThrow().id())
                .orElseThrow();
    }

    private Health awaitFinding(ConfigurableApplicationContext in) {
        return await().atMost(PATIENCE)
                .until(
                        () -> in.getBean("delayHealthIndicator", HealthIndicator.class)
                                .health(),
                        health -> health.getDetails().toString().contains(topic));
    }

    @Test
    void everyWayInDeliversToAConsumerOfTheSchemaClass() throws Exception {
        Consumer<Event> consumer = subscribe(Schema.JSON(Event.class));
        ProducerTemplate camel = app.getBean(ProducerTemplate.class);
        String uri = "delay:" + topic + "?delay=0s&key=k";

        app.getBean(Shop.class).announce(topic, new Placed(1));
        now(new Paid(2)).schemaClass(Event.class).send();
        camel.sendBody(uri + "&schemaClass=" + Event.class.getName(), new Placed(3));
        camel.sendBodyAndHeader(uri, new Paid(4), DelayHeaders.SCHEMA, Event.class);

        for (Event expected : List.of(new Placed(1), new Paid(2), new Placed(3), new Paid(4))) {
            assertThat(next(consumer).getValue()).isEqualTo(expected);
        }
    }

    @Test
    void aRefusedSchemaIsLoggedAndShownInHealthAMonthBeforeItIsDue(CapturedOutput log) throws Exception {
        subscribe(Schema.JSON(Event.class));

        delayTemplate.send(topic, new Placed(1), MONTH);

        Health health = awaitFinding(app);
        assertThat(health.getStatus().getCode()).isEqualTo("DEGRADED");
        assertThat(health.getDetails().toString()).contains("kind=schema", "Placed", "schemaClass");
        await().untilAsserted(() -> assertThat(log.getAll()).containsOnlyOnce(topic + " refuses a schema"));
    }

    @Test
    void theNewPayloadOfARescheduleIsCheckedToo() throws Exception {
        subscribe(Schema.STRING);
        Receipt receipt = delayTemplate.send(topic, "text", MONTH);

        delayTemplate.reschedule(receipt.id(), Due.after(MONTH), 7);

        assertThat(awaitFinding(app).getDetails().toString()).contains("the INT32 schema");
    }

    @Test
    void anInstanceThatOnlySchedulesChecksIfItKnowsABroker() throws Exception {
        subscribe(Schema.STRING);
        try (ConfigurableApplicationContext front =
                TestApp.delivering().set("delay.role", "schedule-only").start()) {
            front.getBean(DelayTemplate.class).send(topic, 7L, MONTH);

            assertThat(awaitFinding(front).getDetails().toString()).contains("the INT64 schema");
        }
    }

    @Test
    void aRetryOfARetryIsCancelledWithItsTag() throws Exception {
        Consumer<String> consumer = subscribe(Schema.STRING);
        now("v").tag("customer:7").send();

        delayTemplate.retry(next(consumer), AT_ONCE);
        StoredMessage retry = retried(delayTemplate, next(consumer));
        delayTemplate.cancelTag("customer:7");

        assertThat(retry.tag()).isEqualTo("customer:7");
        assertThat(delayTemplate.find(retry.id())).isEmpty();
    }

    @Test
    void aRetryKeepsTheExpiry() throws Exception {
        Consumer<String> consumer = subscribe(Schema.STRING);
        now("v").expires(Duration.ofMinutes(5)).send();

        assertThat(retried(delayTemplate, next(consumer)).expires()).hasMinutes(5);
    }

    @Test
    void aTagAndExpiryCopiedFromAnotherMessageDoNotTravel() throws Exception {
        Consumer<String> consumer = subscribe(Schema.STRING);

        now("v").properties(Map.of(KeptOnRetry.TAG_PROPERTY, "customer:8", KeptOnRetry.EXPIRES_PROPERTY, "1"))
                .send();

        assertThat(next(consumer).getProperties()).containsOnlyKeys("DELAY_ID", "DELAY_DUE");
    }

    @Test
    void aStoredMessageShowsOnlyItsSendersProperties() {
        delayTemplate
                .message("v")
                .to(topic)
                .delay(MONTH)
                .tag(topic)
                .property("a", "b")
                .send();

        assertThat(delayTemplate
                        .listTag(topic, null, 1)
                        .messages()
                        .get(0)
                        .metadata()
                        .properties())
                .isEqualTo(Map.of("a", "b"));
    }

    @Test
    void theTagCountsTowardsTheSizeLimit() {
        DelayedMessageBuilder nearlyFull = now(new byte[Limits.DEFAULT_MESSAGE_BYTES - 600]);

        assertThatIllegalArgumentException()
                .isThrownBy(nearlyFull.tag("t".repeat(500))::send)
                .withMessageContaining("with its metadata");
    }

    @Test
    void aForgedExpiryFailsTheRetryWithItsCause() throws Exception {
        Consumer<byte[]> consumer = subscribe(Schema.BYTES);
        client.newProducer()
                .topic(topic)
                .create()
                .newMessage()
                .value("v".getBytes(UTF_8))
                .property(KeptOnRetry.EXPIRES_PROPERTY, "soon")
                .send();
        Message<byte[]> message = next(consumer);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> delayTemplate.retry(message, HOURLY))
                .withMessageContaining("DELAY_EXPIRES is not a count");
    }

    @Test
    void switchedOffNeitherTravelsNorIsKept() throws Exception {
        Consumer<String> consumer = subscribe(Schema.STRING);
        now("travels").tag("customer:9").expires(MONTH).send();
        Message<String> fromElsewhere = next(consumer);
        try (ConfigurableApplicationContext discreet = TestApp.delivering()
                .set("delay.retry.keep-tag", false)
                .set("delay.retry.keep-expiry", false)
                .start()) {
            DelayTemplate template = discreet.getBean(DelayTemplate.class);

            template.send(now("stays").tag("customer:9").expires(MONTH).build());

            assertThat(next(consumer).getProperties()).containsOnlyKeys("DELAY_ID", "DELAY_DUE");
            assertThat(retried(template, fromElsewhere))
                    .extracting(StoredMessage::tag, StoredMessage::expires)
                    .containsOnlyNulls();
        }
    }
}
