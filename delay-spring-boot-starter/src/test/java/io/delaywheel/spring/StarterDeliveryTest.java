package io.delaywheel.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.StringValue;
import io.delaywheel.DelayId;
import io.delaywheel.Destination;
import io.delaywheel.Due;
import io.delaywheel.Operations;
import io.delaywheel.Receipt;
import io.delaywheel.StoredMessage;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.DeliveryListener;
import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.EventListener;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.backoff.BackOff;
import org.springframework.util.backoff.FixedBackOff;

class StarterDeliveryTest {

    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private static ConfigurableApplicationContext app;
    private static DelayTemplate delayTemplate;
    private static Operations operations;
    private static Observer observer;
    private static PulsarClient client;

    public record Order(String id, long cents) {}

    static class Shop {
        @DelayedSend(to = "starter-annotated", delay = "500ms", key = "#result.id()")
        public Order place(Order order) {
            return order;
        }
    }

    static class Observer implements DeliveryListener {
        final List<MessageExpiredEvent> expired = new CopyOnWriteArrayList<>();
        final List<MessageParkedEvent> parked = new CopyOnWriteArrayList<>();
        final Map<DelayId, Delivery> delivered = new ConcurrentHashMap<>();

        @EventListener
        void on(MessageExpiredEvent event) {
            expired.add(event);
        }

        @EventListener
        void on(MessageParkedEvent event) {
            parked.add(event);
        }

        @Override
        public void delivered(Delivery message, Duration lateness) {
            delivered.put(message.id(), message);
        }
    }

    @BeforeAll
    static void start() throws Exception {
        try (PulsarAdmin admin = PulsarAdmin.builder()
                .serviceHttpUrl(LocalBroker.shared().adminUrl())
                .build()) {
            admin.namespaces().createNamespace("public/starter-once");
            admin.namespaces().setDeduplicationStatus("public/starter-once", true);
        }
        app = TestApp.delivering(Shop.class, Observer.class)
                .set("delay.max-message-size", "8MB")
                .set("delay.destinations[public/starter-once/payments].exactly-once", true)
                .start();
        delayTemplate = app.getBean(DelayTemplate.class);
        operations = app.getBean(Operations.class);
        observer = app.getBean(Observer.class);
        client = PulsarClient.builder()
                .serviceUrl(LocalBroker.shared().serviceUrl())
                .build();
    }

    @AfterAll
    static void stop() throws Exception {
        app.close();
        client.close();
    }

    private static <T> Consumer<T> subscribe(String topic, Schema<T> schema) throws Exception {
        return client.newConsumer(schema).topic(topic).subscriptionName("test").subscribe();
    }

    private static <T> Message<T> next(Consumer<T> consumer) throws Exception {
        Message<T> message = consumer.receive((int) PATIENCE.toSeconds(), SECONDS);
        assertThat(message).as("a message on %s", consumer.getTopic()).isNotNull();
        return message;
    }

    @Test
    void theResultOfAnAnnotatedMethodReachesATypedConsumerWhenItIsDue() throws Exception {
        Consumer<Order> consumer = subscribe("starter-annotated", Schema.JSON(Order.class));
        long earliest = System.currentTimeMillis() + 500;

        app.getBean(Shop.class).place(new Order("o1", 250));

        Message<Order> message = next(consumer);
        assertThat(message.getValue()).isEqualTo(new Order("o1", 250));
        assertThat(message.getKey()).isEqualTo("o1");
        assertThat(message.getPublishTime()).isGreaterThanOrEqualTo(earliest);
    }

    @Test
    void inferredSchemasAreThoseThatTypedConsumersName() throws Exception {
        Map<Object, Schema<?>> values = Map.of(
                "text",
                Schema.STRING,
                7L,
                Schema.INT64,
                StringValue.of("generated"),
                Schema.PROTOBUF(StringValue.class));
        for (Map.Entry<Object, Schema<?>> value : values.entrySet()) {
            String topic = "starter-" + value.getValue().getSchemaInfo().getType();
            Consumer<?> consumer = subscribe(topic, value.getValue());

            delayTemplate.send(topic, value.getKey(), Duration.ZERO);

            assertThat((Object) next(consumer).getValue()).isEqualTo(value.getKey());
        }
    }

    @Test
    void aRetryIsWholeOutlivesARollbackAndSaysWhenItsAttemptsAreUsedUp() throws Exception {
        Schema<Order> schema = Schema.JSON(Order.class);
        Consumer<Order> consumer = subscribe("starter-retry", schema);
        client.newProducer(schema)
                .topic("starter-retry")
                .create()
                .newMessage()
                .value(new Order("o2", 1))
                .key("k")
                .orderingKey("ok".getBytes(UTF_8))
                .eventTime(42)
                .property("a", "b")
                .send();
        BackOff twice = new FixedBackOff(100, 2);

        Message<Order> first = next(consumer);
        RetryResult result = app.getBean(TransactionTemplate.class).execute(listener -> {
            listener.setRollbackOnly();
            return delayTemplate.retry(first, twice);
        });
        Message<Order> second = next(consumer);
        assertThat(delayTemplate.retry(second, twice).isExhausted()).isFalse();
        Message<Order> third = next(consumer);

        assertThat(second.getProperty(DelayId.PROPERTY))
                .isEqualTo(result.receipt().orElseThrow().id().toString());
        assertThat(third.getValue()).isEqualTo(new Order("o2", 1));
        assertThat(third.getSchemaVersion()).isEqualTo(first.getSchemaVersion());
        assertThat(third.getKey()).isEqualTo("k");
        assertThat(third.getOrderingKey()).asString(UTF_8).isEqualTo("ok");
        assertThat(third.getEventTime()).isEqualTo(42);
        assertThat(third.getProperties()).containsEntry("a", "b").containsEntry(RetryResult.ATTEMPTS_PROPERTY, "2");
        RetryResult last = delayTemplate.retry(third, twice);
        assertThat(last.isExhausted()).isTrue();
        assertThat(last.attempts()).isEqualTo(3);
    }

    @Test
    void aRedeliveredMessageIsRetriedOnce() throws Exception {
        Consumer<String> consumer = subscribe("starter-redelivered", Schema.STRING);
        delayTemplate.send("starter-redelivered", "v", Duration.ZERO);
        BackOff hourly = new FixedBackOff(3_600_000, 5);

        Receipt first = delayTemplate
                .retry(next(consumer), hourly, "starter-retries")
                .receipt()
                .orElseThrow();
        consumer.redeliverUnacknowledgedMessages();
        Receipt again = delayTemplate
                .retry(next(consumer), hourly, "starter-retries")
                .receipt()
                .orElseThrow();

        assertThat(again.id()).isEqualTo(first.id());
        assertThat(delayTemplate.find(first.id()).orElseThrow().to()).isEqualTo(Destination.of("starter-retries"));
    }

    @Test
    void aMessageThatIsTooLateIsAnnouncedAndDropped() {
        Receipt receipt = delayTemplate
                .message("stale")
                .to("starter-expired")
                .at(Instant.now().minusSeconds(60))
                .expires(Duration.ofSeconds(1))
                .send();

        await().atMost(PATIENCE).until(() -> !observer.expired.isEmpty());

        assertThat(observer.expired.get(0).message().id()).isEqualTo(receipt.id());
        assertThat(observer.expired.get(0).lateness()).isGreaterThanOrEqualTo(Duration.ofSeconds(59));
        assertThat(delayTemplate.find(receipt.id())).isEmpty();
    }

    @Test
    void aMessageThatTheBrokerCannotTakeIsAnnouncedAndLeftToTheOperator() {
        Receipt receipt = delayTemplate.send("starter-parked", new byte[6 << 20], Duration.ZERO);

        await().atMost(PATIENCE).until(() -> !observer.parked.isEmpty());

        assertThat(observer.parked.get(0).message().id()).isEqualTo(receipt.id());
        assertThat(operations.listParked(null, null, 10).messages())
                .extracting(StoredMessage::id)
                .containsExactly(receipt.id());
        assertThat(operations.discardParked(receipt.id()).changed()).isOne();
    }

    @Test
    void aBeanPausesPacesAndResumesADestination() {
        Destination mail = delayTemplate.destination("newsletters");
        operations.pause(mail);
        operations.limitRate(mail, 50);
        Receipt held = delayTemplate.send(mail.topic(), "held", Duration.ofSeconds(1));
        Receipt later = delayTemplate.send("starter-free", "free", Duration.ofSeconds(2));

        await().atMost(PATIENCE).until(() -> observer.delivered.containsKey(later.id()));
        assertThat(observer.delivered).doesNotContainKey(held.id());
        assertThat(operations.flow(mail)).isEqualTo(new Operations.Flow(true, 50.0));

        operations.resume(mail);
        await().atMost(PATIENCE).until(() -> observer.delivered.containsKey(held.id()));
    }

    @Test
    void exactlyOnceHoldsForTheDestinationThatAsksForIt() {
        DelayId once = delayTemplate
                .send("public/starter-once/payments", "v", Duration.ZERO)
                .id();
        DelayId usual = delayTemplate
                .send("public/starter-once/other", "v", Duration.ZERO)
                .id();

        await().atMost(PATIENCE).until(() -> observer.delivered.keySet().containsAll(List.of(once, usual)));

        assertThat(observer.delivered.get(once).stamp()).isNotNull();
        assertThat(observer.delivered.get(usual).stamp()).isNull();
    }

    @Test
    void aMovedMessageArrivesUnderItsIdWithItsNewPayload() throws Exception {
        Consumer<String> consumer = subscribe("starter-moved", Schema.STRING);
        Receipt receipt = delayTemplate.send("starter-moved", "old", Duration.ofDays(400));

        delayTemplate.reschedule(receipt.id(), Due.after(Duration.ZERO), "new");

        Message<String> message = next(consumer);
        assertThat(message.getValue()).isEqualTo("new");
        assertThat(message.getProperty(DelayId.PROPERTY)).isEqualTo(receipt.id().toString());
    }
}
