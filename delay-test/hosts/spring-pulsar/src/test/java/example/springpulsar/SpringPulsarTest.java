package example.springpulsar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import example.springpulsar.Timeouts.OrderTimeout;
import io.delaywheel.camel.PulsarClientSource;
import io.delaywheel.pulsar.internal.schema.SchemaCheck;
import io.delaywheel.spring.DelayTemplate;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.camel.CamelContext;
import org.apache.camel.builder.RouteBuilder;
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
    void itsMapperGivesTheBytesThatItsTemplateSends(
            @Autowired PulsarTemplate<OrderTimeout> pulsar,
            @Autowired DelayTemplate delayTemplate,
            @Autowired Timeouts timeouts)
            throws InterruptedException {
        OrderTimeout timeout = new OrderTimeout("A-1");
        pulsar.send("timeouts", timeout);
        Message<OrderTimeout> direct = timeouts.next();

        delayTemplate.send("timeouts", timeout, Duration.ZERO);

        Message<OrderTimeout> delayed = timeouts.next();
        assertThat(delayed.getData()).isEqualTo(direct.getData()).asString().contains("order_id");
        assertThat(delayed.getSchemaVersion()).isEqualTo(direct.getSchemaVersion());
        assertThat(delayed.getValue()).isEqualTo(timeout);
    }

    @Test
    void itsMapperReadsACompactedTopic(@Autowired PulsarTemplate<OrderTimeout> pulsar, @Autowired CamelContext camel)
            throws Exception {
        pulsar.newMessage(new OrderTimeout("A-2"))
                .withTopic("latest-timeouts")
                .withMessageCustomizer(message -> message.key("k"))
                .send();
        List<Object> read = new CopyOnWriteArrayList<>();

        RouteBuilder.addRoutes(
                camel,
                routes -> routes.from("compacted:latest-timeouts?type=" + OrderTimeout.class.getName())
                        .process(exchange -> read.add(exchange.getIn().getBody())));

        await().atMost(Duration.ofSeconds(90)).until(() -> !read.isEmpty());
        assertThat(read).containsExactly(new OrderTimeout("A-2"));
    }

    @Test
    void aRefusedSchemaIsFoundThroughItsClient(
            @Autowired PulsarTemplate<String> pulsar,
            @Autowired DelayTemplate delayTemplate,
            @Autowired SchemaCheck check) {
        pulsar.send("texts", "text");

        delayTemplate.send("texts", 7, Duration.ofDays(30));

        await().atMost(Duration.ofSeconds(90))
                .untilAsserted(() -> assertThat(check.refusals())
                        .extracting(SchemaCheck.Refusal::to)
                        .containsExactly(delayTemplate.destination("texts")));
    }

    @Test
    void aListenerRetriesThroughTheWheelUntilItsAttemptsAreUsedUp(
            @Autowired PulsarTemplate<String> pulsar, @Autowired Webhooks webhooks) {
        pulsar.send("webhooks", "acme");

        await().atMost(Duration.ofSeconds(90)).until(() -> webhooks.events.contains("give up acme"));
        assertThat(webhooks.events).containsExactly("call acme", "call acme", "call acme", "give up acme");
    }
}
