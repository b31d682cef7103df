package io.delaywheel.spring.internal.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class RecentLatenessTest {

    private final AtomicLong nowMs = new AtomicLong();
    private final RecentLateness lateness = new RecentLateness(nowMs::get);

    @Test
    void aBucketTakesUpToItsBoundAndTheLastTakesTheRest() {
        LongStream.of(0, 10, 11, 1_000, 600_000, 600_001, 90_000_000).forEach(this::deliverLateBy);

        assertThat(lateness.get().counts()).containsExactly(2L, 1L, 0L, 0L, 0L, 1L, 0L, 0L, 1L, 2L);
        assertThat(lateness.get().max()).hasMillis(90_000_000);
    }

    @Test
    void itForgetsWhatIsOld() {
        deliverLateBy(9_000);
        nowMs.set(Duration.ofMinutes(14).toMillis());
        deliverLateBy(10);
        assertThat(lateness.get().max()).hasMillis(9_000);
        assertThat(lateness.get().counts()).containsExactly(1L, 0L, 0L, 0L, 0L, 0L, 0L, 1L, 0L, 0L);

        nowMs.set(Duration.ofMinutes(15).toMillis());

        assertThat(lateness.get().max()).hasMillis(10);
        assertThat(lateness.get().counts()).containsExactly(1L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L);
    }

    @Test
    void afterALongSilenceEveryDeliveryCounts() {
        deliverLateBy(9_000);
        nowMs.set(Duration.ofDays(1).toMillis());

        LongStream.of(7, 1, 2).forEach(this::deliverLateBy);

        assertThat(lateness.get().counts()).containsExactly(3L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L);
        assertThat(lateness.get().max()).hasMillis(7);
    }

    private void deliverLateBy(long millis) {
        lateness.delivered(null, Duration.ofMillis(millis));
    }
}
