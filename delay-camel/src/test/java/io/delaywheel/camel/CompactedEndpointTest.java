package io.delaywheel.camel;

import static io.delaywheel.pulsar.CompactedTopic.CLIENT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.delaywheel.pulsar.CompactedReadException;
import io.delaywheel.pulsar.CompactedTopic;
import io.delaywheel.pulsar.DatabaseCopy;
import io.delaywheel.test.broker.LocalBroker;
import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.pulsar.PulsarComponent;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plain Camel, which finds the component by its generated metadata. */
@Timeout(120)
class CompactedEndpointTest {

    public record Price(int cents) {}

    private final CamelContext camel = new DefaultCamelContext();
    private final List<String> heard = new CopyOnWriteArrayList<>();
    private CompactedTopic topic;

    @BeforeEach
    void connect() throws Exception {
        topic = CompactedTopic.plain();
        camel.getComponent("pulsar", PulsarComponent.class).setPulsarClient(CLIENT);
    }

    @AfterEach
    void stop() throws Exception {
        camel.close();
        topic.close();
    }

    @Test
    void givesThreeAndFourThenEveryChange() throws Exception {
        topic.write("A=1", "A=2", "A=3", "B=4");
        start(routes -> routes.from(strings("signalCaughtUp=true")).process(this::hear));
        assertHeard("A=3", "B=4", "caught up");

        topic.compact();
        topic.write("A=");
        assertHeard("A=3", "B=4", "caught up", "A deleted");
    }

    @Test
    void aValueThatIsReplacedWhileTheRouteIsBusyIsSkipped() throws Exception {
        topic.write("first=0", "A=1");
        start(routes -> routes.from(strings("batchSize=1")).process(exchange -> {
            if (heard.isEmpty()) {
                topic.write("A=2", "A=3", "B=4");
                topic.compact();
            }
            hear(exchange);
        }));
        assertHeard("first=0", "A=3", "B=4");
    }

    @Test
    void aFailedOrRolledBackExchangeIsTriedAgainWithTheLatestValue() throws Exception {
        topic.write("A=1");
        start(routes -> routes.from(strings("firstBackoff=10ms")).process(exchange -> {
            hear(exchange);
            switch (heard.size()) {
                case 1 -> throw new IllegalStateException("not now");
                case 2 -> exchange.setRollbackOnly(true);
                case 3 -> {
                    topic.write("A=2");
                    throw new IllegalStateException("not this one");
                }
                default -> {}
            }
        }));
        assertHeard("A=1", "A=1", "A=1", "A=2");
    }

    @Test
    void withACheckpointAnExchangeCommitsWithItAndARestartGivesOnlyChanges() throws Exception {
        try (DatabaseCopy copy = new DatabaseCopy()) {
            camel.getComponent("compacted", CompactedComponent.class).setCheckpoints(copy.checkpoints());
            topic.write("A=1", "B=1");
            start(routes -> routes.from("direct:dead").stop());
            start(routes -> routes.from(strings("checkpoint=copy&firstBackoff=10ms"))
                    .id("copy")
                    .errorHandler(routes.deadLetterChannel("direct:dead"))
                    .delay(1)
                    .asyncDelayed()
                    .process(exchange -> {
                        hear(exchange);
                        copy.put(
                                exchange.getMessage().getHeader("CamelCompactedKey", String.class),
                                exchange.getMessage().getBody(String.class));
                        exchange.setRollbackOnly(heard.size() == 2);
                        if (heard.size() == 3) {
                            throw new IllegalStateException("handled");
                        }
                    }));
            await().untilAsserted(() -> assertThat(copy.applied()).containsExactly("A=1", "B=1"));
            camel.getRouteController().stopRoute("copy");
            topic.write("B=");

            camel.getRouteController().startRoute("copy");

            assertHeard("A=1", "B=1", "B=1", "B=1", "B deleted");
            camel.stop();
        }
    }

    @Test
    void aCheckpointWithoutADatabaseFailsTheStart() {
        assertThatThrownBy(() ->
                        start(routes -> routes.from(strings("checkpoint=copy")).process(this::hear)))
                .hasMessageContaining("needs the wheel's database");
    }

    @Test
    void aStopLeavesNoSubscriptionAndARestartTellsWhichKnownKeysAreGone() throws Exception {
        List<String> known = new ArrayList<>();
        camel.getRegistry().bind("known", known);
        topic.write("A=1", "B=1");
        start(routes -> routes.from(strings("knownKeys=#known")).id("board").process(this::hear));
        assertHeard("A=1", "B=1");

        camel.getRouteController().stopRoute("board");
        await().untilAsserted(() -> assertThat(topic.subscriptions()).isEmpty());
        known.addAll(List.of("A", "B"));
        heard.clear();
        topic.write("A=");
        topic.compact();
        camel.getRouteController().startRoute("board");

        assertHeard("B=1", "A deleted");
    }

    @Test
    void readsATypeWithItsHeadersAndBridgesAValueThatDoesNotDecode() throws Exception {
        String prices = topic.name + "-prices";
        Instant eventTime = Instant.parse("2030-01-31T09:00:00Z");
        try (Producer<Price> typed = CLIENT.newProducer(Schema.JSON(Price.class))
                        .topic(prices)
                        .create();
                Producer<byte[]> raw = CLIENT.newProducer().topic(prices).create()) {
            raw.newMessage().key("tea").value("{".getBytes(UTF_8)).send();
            typed.newMessage()
                    .key("coffee")
                    .value(new Price(250))
                    .property("shop", "north")
                    .eventTime(eventTime.toEpochMilli())
                    .send();
        }
        List<Message> messages = new CopyOnWriteArrayList<>();
        start(routes -> {
            routes.onException(CompactedReadException.class)
                    .handled(true)
                    .process(exchange -> heard.add(exchange.getIn().getHeader(CompactedHeaders.KEY) + " is broken"));
            routes.from("compacted:persistent://" + prices + "?bridgeErrorHandler=true&type=" + Price.class.getName())
                    .process(exchange -> messages.add(exchange.getIn().copy()));
        });

        await().atMost(30, SECONDS).until(() -> !messages.isEmpty());
        assertThat(heard).containsExactly("tea is broken");
        assertThat(messages.get(0).getBody()).isEqualTo(new Price(250));
        assertThat(messages.get(0).getHeaders())
                .containsEntry(CompactedHeaders.TOPIC, "persistent://" + prices)
                .containsEntry(CompactedHeaders.KEY, "coffee")
                .containsEntry(CompactedHeaders.PROPERTIES, Map.of("shop", "north"))
                .containsEntry(CompactedHeaders.EVENT_TIME, eventTime)
                .containsKey(CompactedHeaders.PUBLISH_TIME);
    }

    @Test
    @Tag("ci")
    void buildsAClientFromTheAddressOfThePulsarComponentAndReadsBytes() throws Exception {
        PulsarComponent pulsar = camel.getComponent("pulsar", PulsarComponent.class);
        pulsar.setPulsarClient(null);
        pulsar.getConfiguration().setServiceUrl(LocalBroker.shared().serviceUrl());
        topic.write("A=1");
        start(routes -> routes.from("compacted:" + topic.name)
                .process(exchange ->
                        heard.add(new String((byte[]) exchange.getIn().getBody(), UTF_8))));
        assertHeard("1");
    }

    @Test
    void theMemoryLimitIsReadAsUsersTypeIt() throws Exception {
        topic.write("k".repeat(600_000) + "=1");
        start(routes -> {
            routes.onException(CompactedReadException.class)
                    .process(exchange -> heard.add(exchange.getProperty(Exchange.EXCEPTION_CAUGHT, Exception.class)
                            .getMessage()));
            routes.from(strings("maxMemorySize=1 mb&bridgeErrorHandler=true")).process(this::hear);
        });

        await().untilAsserted(() -> assertThat(heard).anyMatch(text -> text.contains("limit of 1.0 MB")));
    }

    @ParameterizedTest
    @CsvSource({
        "prices?firstBackoff=5, is not a duration with a unit",
        "prices?batchSize=0, batchSize must be at least 1",
        "prices?maxMemorySize=64, Give 1MB or more",
        "prices?maxMemorySize=lots, such as 64MB",
        "prices?schema=#strings&type=java.lang.String, Give one of them",
        "prices?schemaType=JSON, Pulsar has no JSON schema",
        "prices?size=1, Unknown parameters",
        "a/b, not a topic name",
        "non-persistent://public/default/prices, Use a persistent topic"
    })
    void aBadUriFailsTheStart(String uri, String cause) {
        camel.getRegistry().bind("strings", Schema.STRING);
        assertThatThrownBy(() -> start(routes -> routes.from("compacted:" + uri).process(this::hear)))
                .hasStackTraceContaining(cause);
    }

    @Test
    void refusesToBeWrittenTo() {
        assertThatThrownBy(() -> start(routes -> routes.from("direct:in").to("compacted:prices")))
                .hasStackTraceContaining("only reads");
    }

    @Test
    void describesItselfToCamelsTools() throws Exception {
        try (InputStream json = getClass().getResourceAsStream("/META-INF/io/delaywheel/camel/compacted.json")) {
            assertThat(json).asString(UTF_8).contains("\"consumerOnly\": true", "knownKeys", CompactedHeaders.KEY);
        }
    }

    private String strings(String options) {
        return "compacted:" + topic.name + "?type=java.lang.String&" + options;
    }

    private void start(LambdaRouteBuilder routes) throws Exception {
        RouteBuilder.addRoutes(camel, routes);
        camel.start();
    }

    private void hear(Exchange exchange) {
        Message in = exchange.getIn();
        if (in.getHeader(CompactedHeaders.CAUGHT_UP) != null) {
            heard.add("caught up");
        } else {
            boolean deleted = in.getHeader(CompactedHeaders.DELETED, Boolean.class);
            heard.add(in.getHeader(CompactedHeaders.KEY) + (deleted ? " deleted" : "=" + in.getBody()));
        }
    }

    private void assertHeard(String... expected) {
        await().atMost(30, SECONDS).untilAsserted(() -> assertThat(heard).containsExactly(expected));
    }
}
