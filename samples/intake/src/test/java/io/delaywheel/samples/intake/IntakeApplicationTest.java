package io.delaywheel.samples.intake;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.delaywheel.CancelOutcome;
import io.delaywheel.Due;
import io.delaywheel.pulsar.intake.OriginalId;
import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.test.broker.EntryFilters;
import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

@Tag("ci")
class IntakeApplicationTest {

    @Test
    void plainClientsGetTheWheelAndKeepTheirIds() throws Exception {
        try (LocalBroker broker = EntryFilters.brokerWith("delaywheel").start();
                ConfigurableApplicationContext app = SpringApplication.run(
                        IntakeApplication.class,
                        "--delay.pulsar.service-url=" + broker.serviceUrl(),
                        "--spring.datasource.url=jdbc:h2:mem:intake");
                PulsarClient client =
                        PulsarClient.builder().serviceUrl(broker.serviceUrl()).build()) {
            DelayTemplate delayTemplate = app.getBean(DelayTemplate.class);
            Consumer<String> consumer = client.newConsumer(Schema.STRING)
                    .topic("orders")
                    .subscriptionName("shop")
                    .subscribe();
            Producer<String> producer =
                    client.newProducer(Schema.STRING).topic("orders").create();

            MessageId paid = producer.newMessage()
                    .value("order 1 timed out")
                    .deliverAfter(1, HOURS)
                    .send();
            MessageId unpaid = producer.newMessage()
                    .value("order 2 timed out")
                    .deliverAfter(1, HOURS)
                    .send();
            await().atMost(60, SECONDS).until(() -> delayTemplate.find(unpaid).isPresent());

            CancelOutcome outcome = delayTemplate.cancel(paid);
            delayTemplate.reschedule(unpaid, Due.after(Duration.ZERO));

            Message<String> copy = consumer.receive(60, SECONDS);
            MessageId original = OriginalId.of(copy);
            consumer.acknowledge(copy);

            assertThat(outcome).isEqualTo(CancelOutcome.CANCELLED);
            assertThat(delayTemplate.find(paid)).isEmpty();
            assertThat(copy.getValue()).isEqualTo("order 2 timed out");
            assertThat(original).isEqualTo(unpaid);
        }
    }
}
