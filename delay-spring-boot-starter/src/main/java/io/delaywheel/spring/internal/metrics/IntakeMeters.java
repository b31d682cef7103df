package io.delaywheel.spring.internal.metrics;

import io.delaywheel.pulsar.intake.IntakeListener;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;

/** Counts the messages that intake reads. */
public final class IntakeMeters implements IntakeListener {

    private final MetersByTopic<OutcomeCounters> meters;

    private record OutcomeCounters(Counter stored, Counter repeated, Counter forwarded) {}

    public IntakeMeters(MeterRegistry registry, int maxTopics) {
        this.meters = new MetersByTopic<>(
                maxTopics,
                topic -> new OutcomeCounters(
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
