package io.delaywheel.spring.internal.metrics;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.DeliveryListener;
import io.delaywheel.spring.internal.health.LatenessHistogram;
import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import io.micrometer.core.instrument.distribution.Histogram;
import io.micrometer.core.instrument.distribution.TimeWindowFixedBoundaryHistogram;
import io.micrometer.core.instrument.distribution.TimeWindowMax;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;

/** Keeps the {@link LatenessHistogram} in Micrometer's rolling histogram, which belongs to no registry. */
public final class RecentLateness implements DeliveryListener, Supplier<LatenessHistogram> {

    private static final Duration STEP = Duration.ofMinutes(1);
    private static final int STEPS = (int) LatenessHistogram.WINDOW.dividedBy(STEP);
    private static final DistributionStatisticConfig CONFIG = DistributionStatisticConfig.builder()
            .expiry(LatenessHistogram.WINDOW)
            .bufferLength(STEPS)
            .serviceLevelObjectives(DoubleStream.concat(
                            LatenessHistogram.BOUNDS.stream().mapToDouble(Duration::toMillis),
                            DoubleStream.of(Double.MAX_VALUE))
                    .toArray())
            .build()
            .merge(DistributionStatisticConfig.DEFAULT);

    private final Clock clock;
    private Histogram buckets;
    private TimeWindowMax max;
    private long lastUseMs;

    public RecentLateness(LongSupplier elapsedMs) {
        // Micrometer turns its windows by the wall time, which may jump.
        clock = new Clock() {
            @Override
            public long wallTime() {
                return elapsedMs.getAsLong();
            }

            @Override
            public long monotonicTime() {
                return MILLISECONDS.toNanos(wallTime());
            }
        };
        lastUseMs = clock.wallTime();
        buckets = newBuckets(clock);
        max = newMax(clock);
    }

    @Override
    public synchronized void delivered(Delivery message, Duration lateness) {
        renewIfIdle();
        buckets.recordLong(lateness.toMillis());
        max.record((double) lateness.toMillis());
    }

    @Override
    public synchronized LatenessHistogram get() {
        renewIfIdle();
        return new LatenessHistogram(
                Arrays.stream(buckets.takeSnapshot(0, 0, 0).histogramCounts())
                        .map(bucket -> (long) bucket.count())
                        .toList(),
                Duration.ofMillis((long) max.poll()));
    }

    /** After a long silence Micrometer catches up by one window a call, and each such call erases what is new. */
    private void renewIfIdle() {
        long nowMs = clock.wallTime();
        if (nowMs - lastUseMs >= LatenessHistogram.WINDOW.toMillis()) {
            buckets = newBuckets(clock);
            max = newMax(clock);
        }
        lastUseMs = nowMs;
    }

    private static Histogram newBuckets(Clock clock) {
        return new TimeWindowFixedBoundaryHistogram(
                clock, CONFIG, /* supportsAggregablePercentiles= */ false, /* isCumulativeBucketCounts= */ false);
    }

    private static TimeWindowMax newMax(Clock clock) {
        return new TimeWindowMax(clock, STEP.toMillis(), STEPS);
    }
}
