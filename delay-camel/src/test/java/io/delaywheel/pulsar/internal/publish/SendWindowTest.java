package io.delaywheel.pulsar.internal.publish;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SendWindowTest {

    private final SendWindow window = new SendWindow(0);
    private long nowNs;

    /** Sends a whole window, with more waiting. A negative spread stands for a lone batch. */
    private void trip(long firstMs, long spreadMs) {
        long sentNs = nowNs;
        nowNs += MILLISECONDS.toNanos(firstMs + Math.max(0, spreadMs));
        window.acknowledged(trip(sentNs, firstMs, spreadMs), true, nowNs);
    }

    private SendWindow.Trip trip(long sentNs, long firstMs, long spreadMs) {
        OptionalLong spread = spreadMs < 0 ? OptionalLong.empty() : OptionalLong.of(MILLISECONDS.toNanos(spreadMs));
        return new SendWindow.Trip(window.size(), window.size(), sentNs, MILLISECONDS.toNanos(firstMs), spread);
    }

    private void growTo(int size) {
        while (window.size() < size) {
            trip(2, 0);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 500})
    void itGrowsHoweverLongTheBrokerOrAnotherTopicHoldsUpTheConnection(int firstMs) {
        trip(2, 0);
        for (int i = 0; i < 62; i++) {
            trip(firstMs, 1);
        }

        assertThat(window.size()).isGreaterThan(2_000);
    }

    @Test
    void itDoesNotGrowWhileItIsNotFull() {
        for (int i = 0; i < 100; i++) {
            window.acknowledged(trip(0, 2, 0), false, 0);
        }

        assertThat(window.size()).isEqualTo(SendWindow.FIRST_SIZE);
    }

    @ParameterizedTest
    @CsvSource({"20, 2", "200, 7", "5000, 400"})
    void itSettlesAtAFewHundredthsOfASecondOfATopicsRate(int perSecond, int most) {
        growTo(2_000);
        List<Integer> sizes = new ArrayList<>();

        for (int i = 0; i < 200; i++) {
            trip(2, (window.size() - 1) * 1000L / perSecond);
            sizes.add(window.size());
        }

        assertThat(Collections.max(sizes.subList(2, 200))).isBetween(most / 2, most);
    }

    @Test
    void aLoneBatchGoesByItsOwnTime() {
        growTo(200);

        trip(1_000, -1);

        assertThat(window.size()).isLessThan(10);
    }

    @Test
    void whatLeftBeforeAShrinkDoesNotShrinkItAgain() {
        growTo(200);
        SendWindow.Trip earlier = trip(nowNs, 2, 500);
        trip(2, 500);
        int shrunk = window.size();

        window.acknowledged(earlier, true, nowNs);

        assertThat(window.size()).isEqualTo(shrunk);
    }

    @Test
    void afterARestItIsAsLargeAsAtFirst() {
        trip(2, 1_000);
        window.resumed(nowNs);
        assertThat(window.size()).isOne();

        window.resumed(nowNs + MILLISECONDS.toNanos(1_001));

        assertThat(window.size()).isEqualTo(SendWindow.FIRST_SIZE);
    }
}
