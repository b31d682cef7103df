package io.delaywheel.spring.actuate;

import io.delaywheel.pulsar.intake.IntakeListener;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;

/** Counts the messages that intake reads. */
final class IntakeMeters implements IntakeListener {

    private final PerTopic<Meters> meters;

    private record Meters(Counter stored, Counter repeated, Counter forwarded) {}

    IntakeMeters(MeterRegistry registry, int maxTopics) {
        this.meters = new PerTopic<>(
                maxTopics,
                topic -> new Meters(
                        counter(registry, topic, "stored"),
                        counter(registry, topic, "repeated"),
                        counter(registry, topic, "forwarded")));
    }

    private static Counter counter(MeterRegistry registry, String topic, String outcome) {
        return Counter.builder("delay.intake.messages")
                .description("Messages that intake stored, had stored before, or left to Pulsar's own delay")
                .tags("topic", topic, "outcome", outcome)
                .register(registry);
    }

    @Override
    public void stored(String topic, int stored, int repeated) {
        meters.of(topic).stored().increment(stored);
        meters.of(topic).repeated().increment(repeated);
    }

    @Override
    public void forwarded(String topic) {
        meters.of(topic).forwarded().increment();
    }
}
