package io.delaywheel.pulsar.internal.listener;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FailureStreakTest {

    @Test
    void thePauseDoublesUpTo64TimesTheFirst() {
        FailureStreak streak = new FailureStreak(Duration.ofMillis(500));

        assertThat(Stream.generate(streak::extend).limit(9).map(Duration::toMillis))
                .containsExactly(500L, 1_000L, 2_000L, 4_000L, 8_000L, 16_000L, 32_000L, 32_000L, 32_000L);
        assertThat(streak.length()).isEqualTo(9);
    }
}
