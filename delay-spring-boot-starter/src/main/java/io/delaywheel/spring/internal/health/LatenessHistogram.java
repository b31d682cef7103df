package io.delaywheel.spring.internal.health;

import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;

/**
 * How late this instance's deliveries were within {@link #WINDOW}.
 *
 * @param counts the deliveries in the bucket up to each of {@link #BOUNDS}, and then those beyond the last
 */
public record LatenessHistogram(List<Long> counts, Duration max) {

    public static final Duration WINDOW = Duration.ofMinutes(15);

    /** The upper bounds of the buckets, which the meter {@code delay.lateness} has too. */
    public static final List<Duration> BOUNDS = LongStream.of(10, 25, 50, 100, 250, 1_000, 5_000, 60_000, 600_000)
            .mapToObj(Duration::ofMillis)
            .toList();
}
