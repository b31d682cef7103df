package io.delaywheel.benchmarks.faults;

import org.jspecify.annotations.Nullable;

/**
 * One series of a run, which misses no time.
 *
 * @param untilMillis its end, or null while it has none
 */
record SeriesPlan(
        int index,
        String topic,
        long firstMillis,
        long periodMillis,
        @Nullable Long untilMillis) {

    private static final String PREFIX = "series-";

    static boolean sent(Copy copy) {
        return copy.key() != null && copy.key().startsWith(PREFIX);
    }

    /** Also its key. */
    String label() {
        return PREFIX + index;
    }

    SeriesPlan endingAt(long millis) {
        return new SeriesPlan(index, topic, firstMillis, periodMillis, millis);
    }
}
