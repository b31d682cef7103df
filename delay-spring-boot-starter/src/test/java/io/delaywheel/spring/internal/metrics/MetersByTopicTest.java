package io.delaywheel.spring.internal.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MetersByTopicTest {

    @Test
    void theFirstTopicsKeepTheirTagAndLaterOnesShareOne() {
        MetersByTopic<String> meters = new MetersByTopic<>(2, tag -> tag);

        assertThat(Stream.of("a", "b", "c", "a", "d", "b").map(meters::of))
                .containsExactly("a", "b", "other", "a", "other", "b");
    }

    @Test
    void withALimitOfZeroAllShareOneTag() {
        assertThat(new MetersByTopic<>(0, tag -> tag).of("a")).isEqualTo("other");
    }
}
