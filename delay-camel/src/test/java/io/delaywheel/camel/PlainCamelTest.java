package io.delaywheel.camel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.pulsar.PulsarComponent;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class PlainCamelTest {

    private final DataSource dataSource = new DriverManagerDataSource("jdbc:h2:mem:plain;DB_CLOSE_DELAY=-1");

    @Test
    void aDataSourceAndAClientAreAllThatCamelNeeds() throws Exception {
        List<String> received = new CopyOnWriteArrayList<>();
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        try (PulsarClient client = PulsarClient.builder()
                        .serviceUrl(LocalBroker.shared().serviceUrl())
                        .build();
                CamelContext camel = new DefaultCamelContext()) {
            camel.getComponent("pulsar", PulsarComponent.class).setPulsarClient(client);
            DelayComponent delay = new DelayComponent();
            delay.setDataSource(dataSource);
            camel.addComponent("delay", delay);
            RouteBuilder.addRoutes(camel, routes -> {
                routes.from("direct:orders").to("delay:plain-timeouts?delay=200ms");
                routes.from("pulsar:persistent://public/default/plain-timeouts?subscriptionInitialPosition=EARLIEST")
                        .process(exchange -> received.add(exchange.getIn().getBody(String.class)));
            });
            camel.start();

            camel.createProducerTemplate().sendBody("direct:orders", "o1");

            await().atMost(Duration.ofSeconds(30))
                    .untilAsserted(() -> assertThat(received).containsExactly("o1"));
            assertThat(enginesSince(before)).isNotEmpty();
        }
        await().untilAsserted(() -> assertThat(enginesSince(before)).isEmpty());
    }

    @Test
    @Tag("ci")
    void aSchemaThatTheTopicRefusesIsFoundSoonAfterTheSend() throws Exception {
        try (PulsarClient client = PulsarClient.builder()
                        .serviceUrl(LocalBroker.shared().serviceUrl())
                        .build();
                CamelContext camel = new DefaultCamelContext()) {
            client.newProducer(Schema.STRING).topic("plain-texts").create().close();
            camel.getComponent("pulsar", PulsarComponent.class).setPulsarClient(client);
            DelayComponent delay = new DelayComponent();
            delay.setDataSource(dataSource);
            camel.addComponent("delay", delay);
            camel.start();

            camel.createProducerTemplate().sendBody("delay:plain-texts?delay=30d", 7);

            await().atMost(Duration.ofSeconds(30))
                    .untilAsserted(() -> assertThat(
                                    delay.parts().runningCheck().orElseThrow().refusals())
                            .extracting(refusal -> refusal.to().topic())
                            .containsExactly("persistent://public/default/plain-texts"));
        }
    }

    private static List<Thread> enginesSince(Set<Thread> before) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("delay-") && !before.contains(thread))
                .toList();
    }

    @Test
    void aMissingDatabaseOrBrokerFailsTheStartWithItsFix() {
        assertThatThrownBy(() -> start(new DefaultCamelContext())).hasStackTraceContaining("has no database");

        CamelContext withDatabase = new DefaultCamelContext();
        withDatabase.getRegistry().bind("database", dataSource);
        assertThatThrownBy(() -> start(withDatabase)).hasStackTraceContaining("no Pulsar broker to deliver to");
    }

    private static void start(CamelContext camel) throws Exception {
        try (camel) {
            RouteBuilder.addRoutes(camel, routes -> routes.from("direct:in").to("delay:t?delay=1s"));
            camel.start();
        }
    }
}
