package io.delaywheel.spring.internal.metrics;

import io.delaywheel.Destination;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.DeliveryListener;
import io.delaywheel.spring.internal.health.Diagnosis;
import io.delaywheel.spring.internal.health.WheelReadings;
import io.delaywheel.spring.internal.health.WholeDiagnosis;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import org.springframework.util.function.SingletonSupplier;

/** The meters of each tenant's wheel. The first wheels get a tag of their own, and all later ones share one. */
public final class WheelMeters implements DeliveryListener {
    private static final List<String> STATUSES = List.of("UP", "DEGRADED", "DOWN");

    private final MeterRegistry registry;
    private final WheelReadings readings;
    private final Supplier<MetersByTopic<Counts>> counts;
    private volatile Map<String, List<WheelReadings.Reading>> byTag = Map.of();

    private record Counts(String tag, Counter scheduled, Counter delivered, Timer lateness)
            implements DeliveryListener {
        @Override
        public void scheduled(Destination to, int count) {
            scheduled.increment(count);
        }

        @Override
        public void delivered(Delivery message, Duration late) {
            delivered.increment();
            lateness.record(late);
        }
    }

    /** It registers nothing until it meets a tenant. */
    public WheelMeters(MeterRegistry registry, WheelReadings readings, int mostWheels) {
        this.registry = registry;
        this.readings = readings;
        this.counts = SingletonSupplier.of(() -> {
            STATUSES.forEach(status -> Gauge.builder(
                            "delay.wheels",
                            () -> byTag.values().stream()
                                    .flatMap(List::stream)
                                    .filter(one -> one.verdict().equals(status))
                                    .count())
                    .description("Wheels by their health")
                    .tag("status", status.toLowerCase(Locale.ROOT))
                    .register(registry));
            return new MetersByTopic<>(mostWheels, this::register);
        })::obtain;
    }

    @Override
    public DeliveryListener forWheel(String name) {
        return counts.get().of(name);
    }

    /** Reads the wheels for their own gauges, and returns the diagnoses for those of the whole. */
    public List<Diagnosis> read() {
        WholeDiagnosis whole = readings.read();
        byTag = whole.wheels().stream()
                .collect(Collectors.groupingBy(
                        one -> counts.get().of(one.wheel()).tag()));
        return whole.diagnoses();
    }

    private Counts register(String tag) {
        Gauge.builder(
                        "delay.wheel.down",
                        () -> byTag.getOrDefault(tag, List.of()).stream()
                                .filter(one -> one.failure() != null)
                                .count())
                .description("1 while its tables cannot be read")
                .tag("wheel", tag)
                .register(registry);
        sum("delay.wheel.pending", "Messages on its levels", tag, one -> (double) one.pending());
        sum("delay.wheel.parked", "Its parked messages", tag, one ->
                (double) one.status().parked().value());
        sum(
                "delay.wheel.shards.unowned",
                "Its shards with no living owner",
                tag,
                one -> one.status().unownedShards());
        TimeGauge.builder(
                        "delay.wheel.overdue.age",
                        () -> values(tag, one -> (double) one.overdueMs()).max().orElse(Double.NaN),
                        TimeUnit.MILLISECONDS)
                .description("How late its oldest overdue message is")
                .tag("wheel", tag)
                .register(registry);
        return new Counts(
                tag,
                Counter.builder("delay.wheel.scheduled")
                        .description("Messages stored in it")
                        .tag("wheel", tag)
                        .register(registry),
                Counter.builder("delay.wheel.delivered")
                        .description("Its messages that the broker acknowledged")
                        .tag("wheel", tag)
                        .register(registry),
                Timer.builder("delay.wheel.lateness")
                        .description("The lateness of those")
                        .tag("wheel", tag)
                        .register(registry));
    }

    private void sum(String name, String description, String tag, ToDoubleFunction<Diagnosis> value) {
        Gauge.builder(name, () -> values(tag, value).reduce(Double::sum).orElse(Double.NaN))
                .description(description)
                .tag("wheel", tag)
                .register(registry);
    }

    private DoubleStream values(String tag, ToDoubleFunction<Diagnosis> value) {
        return byTag.getOrDefault(tag, List.of()).stream()
                .map(WheelReadings.Reading::diagnosis)
                .filter(Objects::nonNull)
                .mapToDouble(value);
    }
}
