package example.springpulsar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.delaywheel.camel.PulsarClientSource;
import java.time.Duration;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.common.schema.SchemaType;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.pulsar.core.PulsarTemplate;

@SpringBootTest
class SpringPulsarTest {

    @Test
    void itsClientNamespaceAndTypeMappingCarryThePayloadToItsListener(
            @Autowired Reminders reminders, @Autowired PulsarClient client, @Autowired PulsarClientSource ours)
            throws InterruptedException {
        reminders.remind("call back");

        Message<Reminder> message = reminders.next();
        assertThat(message).isNotNull();
        assertThat(message.getValue().text).isEqualTo("call back");
        assertThat(message.getTopicName()).isEqualTo("persistent://acme/shop/reminders");
        assertThat(message.getReaderSchema().orElseThrow().getSchemaInfo().getType())
                .isEqualTo(SchemaType.AVRO);
        assertThat(ours.client()).isSameAs(client);
    }

    @Test
    void aListenerRetriesThroughTheWheelUntilItsAttemptsAreUsedUp(
            @Autowired PulsarTemplate<String> pulsar, @Autowired Webhooks webhooks) {
        pulsar.send("webhooks", "acme");

        await().atMost(Duration.ofSeconds(90)).until(() -> webhooks.events.contains("give up acme"));
        assertThat(webhooks.events).containsExactly("call acme", "call acme", "call acme", "give up acme");
    }
}
