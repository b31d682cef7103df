package io.delaywheel.camel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayId;
import io.delaywheel.Destination;
import io.delaywheel.Metadata;
import io.delaywheel.Payload;
import io.delaywheel.Receipt;
import io.delaywheel.RescheduleOutcome;
import io.delaywheel.StoredMessage;
import java.io.ByteArrayInputStream;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.Collections;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.camel.CatalogCamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class DelayEndpointTest extends EndpointFixture {

    private static final Instant LATER = Instant.parse("2090-01-31T09:00:00Z");

    public record Order(String id) {}

    private static Exchange exchange(String uri, Object body, Map<String, Object> headers) {
        return template.send(uri, exchange -> {
            exchange.getIn().setBody(body);
            exchange.getIn().getHeaders().putAll(headers);
        });
    }

    private static Message send(String uri, Object body, Map<String, Object> headers) {
        Exchange exchange = exchange(uri, body, headers);
        assertThat(exchange.getException()).isNull();
        return exchange.getMessage();
    }

    private static StoredMessage stored(Message answer) {
        return wheel.find(DelayId.of(answer.getHeader(DelayHeaders.ID, String.class)))
                .orElseThrow();
    }

    private static Payload payload(Message answer) {
        return wheel.payload(stored(answer).id()).orElseThrow();
    }

    @Test
    void theComponentIsFoundWithItsGeneratedMetadata() throws Exception {
        assertThat(camel.getComponent("delay").getEndpointPropertyConfigurer()).isNotNull();
        assertThat(((CatalogCamelContext) camel).getComponentParameterJsonSchema("delay"))
                .contains("\"longestWait\"", DelayHeaders.TARGET_ID);
    }

    @Test
    void theTagAndTheExpiryTravelWithTheMessage() {
        Message answer = send("delay:t?delay=30m&tag=g&expires=1m", "v", Map.of());

        assertThat(stored(answer).metadata().properties())
                .isEqualTo(Map.of("DELAY_TAG", "g", "DELAY_EXPIRES", "60000"));
    }

    @Test
    void theUriDescribesTheMessageAndHeadersReportIt() {
        Message answer = send(
                "delay:order-timeouts?delay=30m&key=k&name=n&tag=g&expires=1m&schemaType=AVRO",
                new Order("o1"),
                Map.of());

        StoredMessage message = stored(answer);
        assertThat(message.to()).isEqualTo(Destination.of("order-timeouts"));
        assertThat(Duration.between(message.scheduledAt(), message.due())).hasMinutes(30);
        assertThat(Stream.of(message.metadata().key(), message.name(), message.tag()))
                .containsExactly("k", "n", "g");
        assertThat(message.expires()).hasMinutes(1);
        assertThat(payload(answer).schema().type()).isEqualTo("AVRO");
        assertThat(answer.getHeaders())
                .containsEntry(DelayHeaders.DUE, message.due())
                .containsEntry(DelayHeaders.OUTCOME, Receipt.Outcome.CREATED);
        assertThat(answer.getBody()).isEqualTo(new Order("o1"));
    }

    @ParameterizedTest
    @CsvSource({"persistent://a/b/t", "a/b/t", "pulsar:persistent://a/b/t"})
    void fullNamesAndOffsetsSurviveTheUri(String to) {
        StoredMessage message = stored(send("delay:" + to + "?at=RAW(2090-01-31T10:00+01:00)", "v", Map.of()));

        assertThat(message.to().topic()).isEqualTo("persistent://a/b/t");
        assertThat(message.due()).isEqualTo(LATER);
    }

    @Test
    void headersOverrideTheUriStayTextAndDoNotSteerTheNextCall() {
        String text = "${body} {{x}} &delay=0s";
        Message answer = send(
                "delay:t?delay=1s&key=k",
                "v",
                Map.of(
                        DelayHeaders.TO, "other",
                        DelayHeaders.AT, LATER,
                        DelayHeaders.KEY, text,
                        DelayHeaders.NAME, text,
                        DelayHeaders.ORDERING_KEY, "ok",
                        DelayHeaders.EVENT_TIME, LATER,
                        DelayHeaders.PROPERTIES, Map.of("n", 1)));

        StoredMessage message = stored(answer);
        assertThat(message.to()).isEqualTo(Destination.of("other"));
        assertThat(message.due()).isEqualTo(LATER);
        assertThat(message.name()).isEqualTo(text);
        assertThat(message.metadata())
                .isEqualTo(new Metadata(text, false, "ok".getBytes(UTF_8), LATER, Map.of("n", "1")));
        assertThat(answer.getHeaders()).containsOnlyKeys(DelayHeaders.ID, DelayHeaders.DUE, DelayHeaders.OUTCOME);
    }

    @Test
    void aStreamIsStoredAsBytesAndANullBodyAsADelete() {
        Message stream = send("delay:t?delay=1h", new ByteArrayInputStream(new byte[] {1, 2}), Map.of());

        assertThat(payload(stream)).isEqualTo(Payload.of(new byte[] {1, 2}));
        assertThat(stream.getBody(byte[].class)).containsExactly(1, 2);
        assertThat(payload(send("delay:t?delay=1h&key=k", null, Map.of()))).isEqualTo(Payload.delete());
    }

    @Test
    void aMessageIsMovedByNameAndCancelledById() {
        Message sent = send("delay:t?delay=1h&name=moved", "old", Map.of());
        Map<String, Object> byId = Map.of(DelayHeaders.TARGET_ID, sent.getHeader(DelayHeaders.ID));

        Message moved = send(
                "delay:*?operation=reschedule", "unused", Map.of(DelayHeaders.NAME, "moved", DelayHeaders.AT, LATER));
        assertThat(moved.getHeader(DelayHeaders.OUTCOME)).isEqualTo(RescheduleOutcome.RESCHEDULED);
        assertThat(stored(sent).due()).isEqualTo(LATER);
        assertThat(payload(sent).bytes()).asString(UTF_8).isEqualTo("old");

        send("delay:*?operation=reschedule&delay=2h&replacePayload=true", "new", byId);
        assertThat(payload(sent).bytes()).asString(UTF_8).isEqualTo("new");

        assertThat(send("delay:*?operation=cancel", null, byId).getHeader(DelayHeaders.OUTCOME))
                .isEqualTo(CancelOutcome.CANCELLED);
        assertThat(send("delay:*?operation=cancel&name=moved", null, Map.of()).getHeader(DelayHeaders.OUTCOME))
                .isEqualTo(CancelOutcome.NOT_FOUND);
    }

    @ParameterizedTest
    @CsvSource({
        "delay:t?delay=5000, not a duration with a unit",
        "delay:t?delay=1s&at=2090-01-01T00:00Z, Both delay and at",
        "delay:t?at=2090-01-01T00:00, not a time with a zone",
        "delay:a/b?delay=1s, not a topic name",
        "delay:t?delay=1s&batchingEnabled=false, batchingEnabled"
    })
    void aWrongUriIsRefusedBeforeAnyMessage(String uri, String cause) {
        assertThatThrownBy(() -> camel.getEndpoint(uri)).hasStackTraceContaining(cause);
    }

    static Stream<Arguments> wrongExchanges() {
        String hourly = "delay:t?delay=1h&tag=wrong";
        return Stream.of(
                Arguments.of(hourly, Map.of(DelayHeaders.TO, "t?delay=0s"), "not a topic name"),
                Arguments.of(hourly, Map.of(DelayHeaders.TO, "log://x"), "not a topic name"),
                Arguments.of(hourly, Map.of(DelayHeaders.TO, "{{x}}"), "not a topic name"),
                Arguments.of(hourly, Map.of(DelayHeaders.DELAY, 5000), "with a unit"),
                Arguments.of(hourly, Map.of(DelayHeaders.DELAY, "-1s"), "is negative"),
                Arguments.of(hourly, Map.of(DelayHeaders.AT, LocalDateTime.of(2090, 1, 1, 0, 0)), "with a zone"),
                Arguments.of(hourly, Map.of(DelayHeaders.AT, LATER, DelayHeaders.DELAY, "1s"), "Set one of them"),
                Arguments.of(hourly, Map.of(DelayHeaders.IF_PENDING, "SWAP"), "Give one of"),
                Arguments.of(hourly, Collections.singletonMap(DelayHeaders.NAME, null), "is null"),
                Arguments.of("delay:t?tag=wrong", Map.of(), "no due time"),
                Arguments.of("delay:*?delay=1h&tag=wrong", Map.of(), "no destination"),
                Arguments.of("delay:*?operation=cancel", Map.of(), "Say which message"));
    }

    @ParameterizedTest
    @MethodSource("wrongExchanges")
    void aWrongExchangeFailsAndStoresNothing(String uri, Map<String, Object> headers, String cause) {
        assertThat(exchange(uri, "v", headers).getException())
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(cause);
        assertThat(wheel.listTag("wrong", null, 1).messages()).isEmpty();
    }
}
