package io.delaywheel.spring.internal.metrics;

import io.delaywheel.Destination;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.DeliveryListener;
import io.delaywheel.spring.internal.health.LatenessHistogram;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;

/** Counts what this instance does with messages. */
public final class DeliveryMeters implements DeliveryListener {

    private final MeterRegistry registry;
    private final Counter cancelled;
    private final MetersByTopic<DestinationMeters> meters;

    private record DestinationMeters(
            Counter scheduled, Counter delivered, Counter expired, Counter parked, Counter failures, Timer lateness) {}

    public DeliveryMeters(MeterRegistry registry, int maxDestinations) {
        this.registry = registry;
        this.cancelled = counter("delay.cancelled", "Messages cancelled or replaced", Tags.empty());
        this.meters = new MetersByTopic<>(maxDestinations, topic -> register(Tags.of("to", topic)));
    }

    private DestinationMeters register(Tags tags) {
        return new DestinationMeters(
                counter("delay.scheduled", "Messages stored", tags),
                counter("delay.delivered", "Messages that the broker acknowledged", tags),
                counter("delay.expired", "Messages dropped for being too late", tags),
                counter("delay.parked", "Messages set aside because they can never be sent as they are", tags),
                counter("delay.failures", "Failed publishes, and the times that a destination went down", tags),
                Timer.builder("delay.lateness")
                        .description("From when a message could first have left to the broker's acknowledgement")
                        .tags(tags)
                        .serviceLevelObjectives(LatenessHistogram.BOUNDS.toArray(Duration[]::new))
                        .register(registry));
    }

    private Counter counter(String name, String description, Tags tags) {
        return Counter.builder(name).description(description).tags(tags).register(registry);
    }

    @Override
    public void scheduled(Destination to, int count) {
        meters.of(to.topic()).scheduled().increment(count);
    }

    @Override
    public void cancelled(int count) {
        cancelled.increment(count);
    }

    @Override
    public void delivered(Delivery message, Duration lateness) {
        DestinationMeters own = meters.of(message.to().topic());
        own.delivered().increment();
        own.lateness().record(lateness);
    }

    @Override
    public void expired(Delivery message, Duration lateness) {
        meters.of(message.to().topic()).expired().increment();
    }

    @Override
    public void parked(Delivery message, String reason) {
        meters.of(message.to().topic()).parked().increment();
    }

    @Override
    public void failed(Delivery message, String reason) {
        meters.of(message.to().topic()).failures().increment();
    }

    @Override
    public void destinationDown(Destination to, String reason) {
        meters.of(to.topic()).failures().increment();
    }
}
