package io.delaywheel.spring.actuate;

import static io.delaywheel.spring.actuate.Site.soon;
import static org.assertj.core.api.Assertions.assertThat;

import brave.handler.MutableSpan;
import brave.handler.SpanHandler;
import brave.propagation.TraceContext;
import io.delaywheel.Destination;
import io.delaywheel.camel.PulsarClientSource;
import io.delaywheel.engine.Engine;
import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.intake.Intake;
import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.spring.TestApp;
import io.delaywheel.spring.internal.metrics.IntakeMeters;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.ReceiverContext;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.actuate.health.HealthEndpoint;
import org.springframework.boot.actuate.health.Status;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

@Tag("ci")
class WithBrokerTest {
    private static final String INBOX = "inbox-" + UUID.randomUUID();

    private static ConfigurableApplicationContext app;
    private static PulsarClient client;
    private static MeterRegistry meters;

    static class Spans extends SpanHandler {
        final Map<String, MutableSpan> byName = new ConcurrentHashMap<>();

        @Override
        public boolean end(TraceContext context, MutableSpan span, Cause cause) {
            byName.put(span.name(), span);
            return true;
        }
    }

    static class Inbox {
        @Bean(initMethod = "start")
        Intake intake(PulsarClientSource clients, Engine engine, IntakeMeters listener) {
            return Intake.builder(clients::client, engine.adopter())
                    .inbox(Destination.of(INBOX), Destination.of("from-" + INBOX))
                    .listener(listener)
                    .build();
        }
    }

    @BeforeAll
    static void start() {
        app = TestApp.delivering(Spans.class, Inbox.class)
                .set("management.tracing.enabled", true)
                .set("management.tracing.sampling.probability", 1)
                .set("management.endpoints.web.exposure.include", "health")
                .start();
        client = app.getBean(PulsarClientSource.class).client();
        meters = app.getBean(MeterRegistry.class);
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @Test
    void theConsumersSpanContinuesTheTraceOfTheRequest() throws PulsarClientException {
        String topic = "traced-" + UUID.randomUUID();
        ObservationRegistry observations = app.getBean(ObservationRegistry.class);
        try (Consumer<String> consumer = client.newConsumer(Schema.STRING)
                .topic(topic)
                .subscriptionName("s")
                .subscribe()) {
            Observation.createNotStarted("request", observations)
                    .observe(() -> app.getBean(DelayTemplate.class).send(topic, "hello", Duration.ofMillis(50)));

            ReceiverContext<Message<String>> received = new ReceiverContext<>(Message::getProperty);
            received.setCarrier(consumer.receive(60, TimeUnit.SECONDS));
            Observation.start("consume", () -> received, observations).stop();
        }

        Map<String, MutableSpan> spans = app.getBean(Spans.class).byName;
        MutableSpan send = spans.get("delay send");
        assertThat(send.parentId()).isEqualTo(spans.get("request").id());
        assertThat(send.tag("messaging.destination.name")).endsWith(topic);
        assertThat(spans.get("consume").parentId()).isEqualTo(send.id());
        assertThat(spans.get("consume").traceId())
                .isEqualTo(spans.get("request").traceId());
    }

    @Test
    void aTopicThatTheBrokerRefusesDegradesOnlyTheWheelsOwnHealth() {
        HealthEndpoint health = app.getBean(HealthEndpoint.class);

        app.getBean(DelayTemplate.class).send("no-such/namespace/orders", "hello", Duration.ZERO);

        soon().untilAsserted(() -> assertThat(health.healthForPath("delay").toString())
                .contains("DEGRADED", "kind=down", "no-such/namespace/orders"));
        assertThat(health.health().getStatus()).isEqualTo(Status.UP);
    }

    @Test
    void theCompactedTemplateAndIntakeHaveMeters() throws PulsarClientException {
        String prices = "prices-" + UUID.randomUUID();
        try (Producer<String> price =
                        client.newProducer(Schema.STRING).topic(prices).create();
                Producer<String> inbox =
                        client.newProducer(Schema.STRING).topic(INBOX).create()) {
            price.newMessage().key("a").value("1").send();
            price.newMessage().key("a").value("2").send();
            inbox.newMessage().value("later").deliverAfter(1, TimeUnit.HOURS).send();
        }

        app.getBean(CompactedConsumerTemplate.class).snapshot(prices, Schema.STRING);

        assertThat(meters.get("delay.compacted.messages").functionCounter().count())
                .isGreaterThanOrEqualTo(2);
        soon().untilAsserted(() -> assertThat(meters.get("delay.intake.messages")
                        .tag("outcome", "stored")
                        .counters())
                .anyMatch(counter -> counter.count() == 1));
        assertThat(meters.get("delay.intake.faults").gauge().value()).isZero();
    }
}
