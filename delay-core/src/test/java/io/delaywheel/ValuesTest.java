package io.delaywheel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.delaywheel.internal.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bad input is refused with its cause before it reaches a wheel. */
class ValuesTest {
    private static DelayedMessage.Builder message() {
        return DelayedMessage.builder(Destination.of("t"), Due.after(Duration.ZERO), Payload.of(new byte[1]));
    }

    @ParameterizedTest
    @CsvSource({
        "orders, persistent://public/default/orders",
        "pulsar:orders, persistent://public/default/orders",
        "acme/shop/orders, persistent://acme/shop/orders",
        "pulsar://persistent://acme/shop/orders, persistent://acme/shop/orders",
        "non-persistent://acme/shop/commandes-é, non-persistent://acme/shop/commandes-é"
    })
    void aDestinationIsStoredInFull(String given, String full) {
        assertThat(Destination.of(given).topic()).isEqualTo(full);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "a b", "a/b", "orders?producerName=x", "file://etc/passwd", "{{secret}}", "a\nb", ".."})
    void whatIsNoTopicNameIsRefusedOnOneLine(String given) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Destination.of(given))
                .withMessageContaining("is not a topic name")
                .withMessageNotContaining("\n");
    }

    @Test
    void aScalableTopicIsRefusedWithItsReason() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Destination.of("topic://public/default/orders"))
                .withMessageContaining("scalable topic of Pulsar 5");
    }

    @ParameterizedTest
    @CsvSource({"500ms, PT0.5S", "30m, PT30M", "1h30m, PT1H30M", "7d, P7D", "PT45S, PT45S"})
    void aDurationNamesItsUnit(String text, Duration expected) {
        assertThat(Times.duration(text)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"30", "", "1.5h", "5 moons", "999999999999999999d"})
    void aDurationWithoutAKnownUnitIsRefused(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Times.duration(text))
                .withMessageContaining("with a unit");
    }

    @Test
    void aTimeNamesItsZone() {
        assertThat(Times.instant("2030-01-31T10:00+01:00")).isEqualTo(Instant.parse("2030-01-31T09:00:00Z"));
        for (Object vague : List.of("2030-01-31T10:00", LocalDateTime.of(2030, 1, 31, 10, 0), 1_900_000_000L)) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> Times.instant(vague))
                    .withMessageContaining("zone or offset");
        }
    }

    @Test
    void aDueTimeIsRoundedUpAndBounded() {
        assertThat(Due.after(Duration.ofNanos(1)).resolve(Instant.EPOCH)).isEqualTo(Instant.ofEpochMilli(1));
        assertThat(Due.at(Instant.MIN).resolve(Instant.EPOCH)).isEqualTo(Instant.EPOCH);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Due.after(Duration.ofMillis(-1)))
                .withMessageContaining("negative");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Due.after(Limits.MAX_DELAY.plusMillis(1)))
                .withMessageContaining("100 years");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Due.at(Instant.MAX).resolve(Instant.EPOCH))
                .withMessageContaining("100 years");
    }

    @Test
    void partsThatCannotWorkAreRefused() {
        Map.of(
                        "blank", message().name(" "),
                        "the limit is 512", message().tag("t".repeat(513)),
                        "NUL", message().name("a\0"),
                        "has no name", message().ifPending(IfPending.REPLACE),
                        "needs a name and ifPending", message().name("n").longestWait(Duration.ofSeconds(1)),
                        "expiry of zero", message().expires(Duration.ZERO),
                        "event time", message().eventTime(Instant.EPOCH))
                .forEach((cause, message) -> assertThatIllegalArgumentException()
                        .isThrownBy(message::build)
                        .withMessageContaining(cause));
    }
}
