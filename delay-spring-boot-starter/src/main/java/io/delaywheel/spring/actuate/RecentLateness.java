package io.delaywheel.spring.actuate;

import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.DeliveryListener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;

/** A histogram of how late this instance's deliveries were in the last quarter of an hour. */
final class RecentLateness implements DeliveryListener {

    /** The upper bounds of the buckets. One more bucket takes the rest. */
    private static final long[] BOUNDS_MS = {10, 25, 50, 100, 250, 1_000, 5_000, 60_000, 600_000};

    private static final int MINUTES = 15;

    private final LongSupplier elapsedMs;
    private final Minute[] ring = new Minute[MINUTES];

    private static final class Minute {
        final long number;
        final long[] counts = new long[BOUNDS_MS.length + 1];
        long maxMs;

        Minute(long number) {
            this.number = number;
        }
    }

    RecentLateness(LongSupplier elapsedMs) {
        this.elapsedMs = elapsedMs;
    }

    static Duration[] bounds() {
        return Arrays.stream(BOUNDS_MS).mapToObj(Duration::ofMillis).toArray(Duration[]::new);
    }

    @Override
    public synchronized void delivered(Delivery message, Duration lateness) {
        long number = currentMinute();
        int index = Math.floorMod(number, MINUTES);
        if (ring[index] == null || ring[index].number != number) {
            ring[index] = new Minute(number);
        }
        long lateMs = lateness.toMillis();
        int found = Arrays.binarySearch(BOUNDS_MS, lateMs);
        ring[index].counts[found < 0 ? -found - 1 : found]++;
        ring[index].maxMs = Math.max(ring[index].maxMs, lateMs);
    }

    synchronized Json json() {
        long oldest = currentMinute() - MINUTES + 1;
        List<Minute> recent = Arrays.stream(ring)
                .filter(minute -> minute != null && minute.number >= oldest)
                .toList();
        List<Json> buckets = new ArrayList<>();
        for (int i = 0; i <= BOUNDS_MS.length; i++) {
            int bucket = i;
            buckets.add(Json.of("upToMs", bucket < BOUNDS_MS.length ? BOUNDS_MS[bucket] : null)
                    .with(
                            "count",
                            recent.stream()
                                    .mapToLong(minute -> minute.counts[bucket])
                                    .sum()));
        }
        return Json.of("minutes", MINUTES)
                .with(
                        "maxMs",
                        recent.stream().mapToLong(minute -> minute.maxMs).max().orElse(0))
                .with("buckets", buckets);
    }

    private long currentMinute() {
        return Math.floorDiv(elapsedMs.getAsLong(), 60_000);
    }
}
