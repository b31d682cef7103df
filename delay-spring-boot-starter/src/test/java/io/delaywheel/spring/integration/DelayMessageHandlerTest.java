package io.delaywheel.spring.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.delaywheel.Due;
import io.delaywheel.IfPending;
import io.delaywheel.Payload;
import io.delaywheel.Repeat;
import io.delaywheel.Scheduler;
import io.delaywheel.StoredSeries;
import io.delaywheel.spring.DelayTemplate;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.stream.Stream;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.integration.support.MessageBuilder;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.messaging.MessageChannel;
import org.springframework.messaging.support.GenericMessage;

class DelayMessageHandlerTest extends FlowFixture {

    private static final Duration HOUR = Duration.ofHours(1);

    @Autowired
    private DelayTemplate wheel;

    @Test
    void aFlowCommitsRollsBackAndDelivers(@Autowired JdbcTemplate jdbc) throws Exception {
        jdbc.execute("CREATE TABLE booking (guest VARCHAR(20))");
        MessageChannel bookings = register(flow -> flow.bridge(step -> step.transactional(true))
                .publishSubscribeChannel(steps -> steps.subscribe(step -> step.handle(
                                message -> jdbc.update("INSERT INTO booking VALUES (?)", message.getPayload())))
                        .subscribe(step ->
                                step.handle(Delay.to(topic).delay("300ms").keyExpression("'guests'")))
                        .subscribe(step -> step.handle(message -> {
                            if (message.getPayload().equals("Bob")) {
                                throw new IllegalStateException("no room");
                            }
                        }))));

        try (Consumer<String> consumer = subscribe()) {
            long before = System.currentTimeMillis();
            bookings.send(new GenericMessage<>("Ada"));
            assertThatThrownBy(() -> bookings.send(new GenericMessage<>("Bob"))).hasRootCauseMessage("no room");
            bookings.send(new GenericMessage<>("Cy"));

            var first = consumer.receive(30, SECONDS);
            assertThat(first.getValue()).isEqualTo("Ada");
            assertThat(Long.parseLong(first.getProperty(Due.PROPERTY))).isGreaterThan(before + 200);
            // They share a key, so Bob would have come before Cy.
            assertThat(consumer.receive(30, SECONDS).getValue()).isEqualTo("Cy");
        }
        assertThat(jdbc.queryForList("SELECT guest FROM booking", String.class)).containsExactlyInAnyOrder("Ada", "Cy");
    }

    @Test
    void aFlowSendsASeriesForEachMessage() {
        MessageChannel in = register(flow -> flow.handle(Delay.to(topic)
                .<String>repeat(message -> Repeat.cron("@daily", ZoneId.of(message.getPayload())))
                .spread(HOUR)
                .name(message -> topic)));

        in.send(new GenericMessage<>("Asia/Tokyo"));

        assertThat(wheel.find(topic).orElseThrow().series())
                .extracting(StoredSeries::repeat, StoredSeries::spread)
                .containsExactly(Repeat.cron("@daily", ZoneId.of("Asia/Tokyo")), HOUR);
    }

    public interface Event {}

    public record Arrived(int guests) implements Event {}

    @Test
    void aSchemaClassStandsInForThePayloadsOwn(@Autowired Scheduler scheduler) {
        MessageChannel in = register(flow ->
                flow.handle(Delay.to(topic).delay(HOUR).name(message -> topic).schemaClass(Event.class)));

        in.send(new GenericMessage<>(new Arrived(2)));

        Payload stored = scheduler.payload(wheel.find(topic).orElseThrow().id()).orElseThrow();
        assertThat(stored.schema().definition())
                .isEqualTo(Schema.JSON(Event.class).getSchemaInfo().getSchema());
    }

    @Test
    void functionsAndExpressionsReadTheMessageAndItsTextStaysText() throws Exception {
        Instant past = Instant.parse("2020-01-31T09:00:00Z");
        MessageChannel in = register(flow -> flow.handle(Delay.to(message -> topic)
                .atExpression("headers.due")
                .<String>key(message -> message.getPayload().getBytes(UTF_8))
                .propertiesExpression("{note: headers.note}")
                .schema(Schema.STRING)
                .customize((builder, message) -> builder.eventTime(past))));

        try (Consumer<String> consumer = subscribe()) {
            in.send(MessageBuilder.withPayload("Ada")
                    .setHeader("due", past.toString())
                    .setHeader("note", "#{1 + 1}")
                    .setHeader("private", "stays here")
                    .build());

            var received = consumer.receive(30, SECONDS);
            assertThat(received.getKeyBytes()).asString(UTF_8).isEqualTo("Ada");
            assertThat(received.getEventTime()).isEqualTo(past.toEpochMilli());
            assertThat(received.getProperties())
                    .containsEntry("note", "#{1 + 1}")
                    .containsEntry(Due.PROPERTY, Long.toString(past.toEpochMilli()))
                    .doesNotContainKey("private");
        }
    }

    @Test
    void aNamedMessageIsReplacedAndFoundByItsTag() {
        MessageChannel in = register(flow -> flow.handle(Delay.to(topic)
                .<String>delay(message -> HOUR.multipliedBy(message.getPayload().length()))
                .name(message -> topic)
                .tagExpression("'tag-' + payload")
                .ifPending(IfPending.REPLACE)));

        in.send(new GenericMessage<>("a"));
        in.send(new GenericMessage<>("bbb"));

        assertThat(wheel.find(topic).orElseThrow().due()).isAfter(Instant.now().plus(HOUR.multipliedBy(2)));
        assertThat(wheel.cancelTag("tag-a").cancelled()).isZero();
        assertThat(wheel.cancelTag("tag-bbb").cancelled()).isOne();
    }

    static Stream<Arguments> badHandlers() {
        return Stream.of(
                Arguments.of(Delay.to("t"), "exactly one of delay and at"),
                Arguments.of(Delay.to("t").delay(HOUR).atExpression("headers.due"), "exactly one of delay and at"),
                Arguments.of(Delay.to("a b").delay(HOUR), "not a topic name"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("badHandlers")
    void aBadHandlerFailsAtItsStart(DelayHandlerSpec handler, String cause) {
        assertThatThrownBy(() -> register(flow -> flow.handle(handler)))
                .rootCause()
                .hasMessageContaining(cause);
    }

    static Stream<Arguments> badMessages() {
        return Stream.of(
                Arguments.of(Delay.to("t").delayExpression("payload"), 500, "not a duration with a unit"),
                Arguments.of(Delay.to("t").atExpression("headers['due']"), "x", "not a time with a zone"),
                Arguments.of(Delay.to(message -> null).delay(HOUR), "x", "destination is null"),
                Arguments.of(Delay.to("t").delay(HOUR).nameExpression("headers['order']"), "x", "name is null"),
                Arguments.of(Delay.to("t").delay(HOUR), Payload.delete(), "A delete needs a key"));
    }

    @ParameterizedTest(name = "{2}")
    @MethodSource("badMessages")
    void aBadMessageFailsItsSender(DelayHandlerSpec handler, Object payload, String cause) {
        MessageChannel in = register(flow -> flow.handle(handler));
        assertThatThrownBy(() -> in.send(new GenericMessage<>(payload)))
                .rootCause()
                .hasMessageContaining(cause);
    }

    private Consumer<String> subscribe() throws PulsarClientException {
        return pulsar.client()
                .newConsumer(Schema.STRING)
                .topic(topic)
                .subscriptionName("test")
                .subscribe();
    }
}
