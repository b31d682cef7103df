package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.delaywheel.DelayedMessage;
import io.delaywheel.Due;
import io.delaywheel.Receipt;
import io.delaywheel.spi.Delivery;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

abstract class SpreadCases extends WithSeries {

    private static final Duration WINDOW = Duration.ofMinutes(20);

    SpreadCases(TestDatabase database) {
        super(database);
    }

    private static DelayedMessage.Builder atEleven() {
        return DelayedMessage.builder(ORDERS, Due.at(at("11:00")), payload("a")).spread(WINDOW);
    }

    @ParameterizedTest
    @ValueSource(strings = {"key", "name", "neither"})
    void messagesFillTheWindowEvenly(String by) {
        List<Receipt> receipts = sendAll(
                2_000, i -> atEleven().key(by.equals("key") ? "k" + i : null).name(by.equals("name") ? "n" + i : null));

        Map<Long, Long> byFifth = receipts.stream()
                .collect(Collectors.groupingBy(
                        receipt -> Math.floorDiv(
                                Duration.between(at("11:00"), receipt.due()).toMillis(), WINDOW.toMillis() / 5),
                        Collectors.counting()));

        assertThat(byFifth)
                .containsOnlyKeys(0L, 1L, 2L, 3L, 4L)
                .allSatisfy((fifth, count) -> assertThat(count).isBetween(280L, 520L));
    }

    @Test
    void aRetriedRequestIsStillEqual() {
        Receipt first = send(atEleven().name("n"));
        advance(MINUTE);

        assertThat(send(atEleven().name("n"))).isEqualTo(new Receipt(first.id(), first.due(), Receipt.Outcome.KEPT));
    }

    @Test
    void aKeyKeepsItsOrder() {
        sendAll(
                20,
                i -> message("" + i, MILLI.multipliedBy(i))
                        .key("k")
                        .name("n" + i)
                        .spread(WINDOW));

        advance(HOUR);

        assertThat(outbox.texts())
                .isEqualTo(IntStream.range(0, 20).mapToObj(String::valueOf).toList());
    }

    @Test
    void aSeriesHasOneShareAndKeepsItsNominalTimes() {
        Instant first = send(series(HOURLY).spread(WINDOW)).due();

        runTo("12:30");

        assertThat(first).isAfter(at("11:00")).isBefore(at("11:20"));
        assertThat(outbox.published)
                .extracting(Delivery::due, WithSeries::nominal)
                .containsExactly(tuple(first, at("11:00")), tuple(first.plus(HOUR), at("12:00")));
    }
}
