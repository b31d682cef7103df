package io.delaywheel.spring.internal.metrics;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.config.MeterFilterReply;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * Meters for each of the first topics that are seen, and one set for all others, which exists from the start.
 *
 * <p>Micrometer's tag limit decides which topics come first. It is asked here and not installed in the registry: there it
 * could only drop the meters of later topics, and would see the application's own meters too.
 */
final class MetersByTopic<T> {

    private static final String NAME = "delay";
    private static final String TAG = "topic";

    private final MeterFilter limit;
    private final Function<String, T> register;
    private final Map<String, T> own = new ConcurrentHashMap<>();
    private final T others;

    MetersByTopic(int most, Function<String, T> register) {
        this.limit = MeterFilter.maximumAllowableTags(NAME, TAG, most, MeterFilter.deny());
        this.register = register;
        this.others = register.apply("other");
    }

    T of(String topic) {
        T meters = own.get(topic);
        if (meters != null) {
            return meters;
        }
        return isWithinLimit(topic) ? own.computeIfAbsent(topic, register) : others;
    }

    /** The filter alone would let two threads take the last place. */
    private synchronized boolean isWithinLimit(String topic) {
        Meter.Id id = new Meter.Id(NAME, Tags.of(TAG, topic), null, null, Meter.Type.OTHER);
        return limit.accept(id) != MeterFilterReply.DENY;
    }
}
