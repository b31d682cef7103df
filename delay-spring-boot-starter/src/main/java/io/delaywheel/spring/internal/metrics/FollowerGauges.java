package io.delaywheel.spring.internal.metrics;

import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.CompactedStatus;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The gauges of listeners and tables, by topic. Where several share a tag, a gauge shows the worst. */
public final class FollowerGauges {

    private final MeterRegistry registry;
    private final CompactedConsumerTemplate template;
    private final MetersByTopic<String> tags;
    private final Set<String> registered = ConcurrentHashMap.newKeySet();

    private FollowerGauges(MeterRegistry registry, CompactedConsumerTemplate template, int mostTopics) {
        this.registry = registry;
        this.template = template;
        this.tags = new MetersByTopic<>(mostTopics, Function.identity());
    }

    public static void register(MeterRegistry registry, CompactedConsumerTemplate template, int mostTopics) {
        FollowerGauges gauges = new FollowerGauges(registry, template, mostTopics);
        template.observeTopics(topic -> gauges.register(gauges.tags.of(topic)));
    }

    private void register(String tag) {
        if (!registered.add(tag)) {
            return;
        }
        TimeGauge.builder(
                        "delay.compacted.age",
                        () -> worst(
                                tag,
                                one -> one.age() == null
                                        ? null
                                        : (double) one.age().toMillis()),
                        TimeUnit.MILLISECONDS)
                .description("The time since the last successful freshness check")
                .tag("topic", tag)
                .register(registry);
        gauge(
                "delay.compacted.failing",
                "1 while the topic cannot be read",
                tag,
                one -> one.state() == CompactedStatus.State.FAILING ? 1.0 : 0.0);
        gauge("delay.compacted.keys.failing", "Keys for which the handler has thrown", tag, one ->
                (double) one.failingKeys());
        gauge("delay.compacted.keys.undecodable", "Keys whose latest value does not decode", tag, one ->
                (double) one.undecodableKeys());
    }

    private void gauge(String name, String description, String tag, Function<CompactedStatus, @Nullable Double> value) {
        Gauge.builder(name, () -> worst(tag, value))
                .description(description)
                .tag("topic", tag)
                .register(registry);
    }

    private double worst(String tag, Function<CompactedStatus, @Nullable Double> value) {
        return template.statuses().stream()
                .filter(one -> tags.of(one.topic()).equals(tag))
                .map(value)
                .filter(Objects::nonNull)
                .max(Double::compare)
                .orElse(Double.NaN);
    }
}
