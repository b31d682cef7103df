package io.delaywheel.spring.internal.metrics;

import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.CompactedCount;
import io.delaywheel.pulsar.intake.Intake;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Locale;

/** The meters that poll the compacted template and intake for their values. */
public final class ReaderMeters {

    private ReaderMeters() {}

    public static void register(MeterRegistry registry, CompactedConsumerTemplate template) {
        for (CompactedCount count : CompactedCount.values()) {
            String name =
                    "delay.compacted." + count.name().toLowerCase(Locale.ROOT).replace('_', '.');
            FunctionCounter.builder(name, template, counted -> (double) counted.count(count))
                    .register(registry);
        }
    }

    public static void register(MeterRegistry registry, Intake intake) {
        Gauge.builder(
                        "delay.intake.faults",
                        () -> intake.statuses().stream()
                                .filter(topic -> topic.state().isFault())
                                .count())
                .description("Topics and partitions whose intake needs an operator")
                .register(registry);
    }
}
