package io.delaywheel.benchmarks.faults;

import org.jspecify.annotations.Nullable;

/**
 * One entry of a topic, as a consumer got it.
 *
 * @param whole whether the payload was that of its number
 * @param publishedMillis when the instance handed it to its Pulsar client, which is before any consumer could see it
 * @param instance who published it
 * @param brokerId its message id, as text
 */
record Copy(
        int number,
        String topic,
        @Nullable String key,
        boolean whole,
        String id,
        long dueMillis,
        long publishedMillis,
        long arrivedMillis,
        String instance,
        String brokerId) {}
