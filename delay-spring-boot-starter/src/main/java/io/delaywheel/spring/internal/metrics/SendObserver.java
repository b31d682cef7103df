package io.delaywheel.spring.internal.metrics;

import io.delaywheel.DelayedMessage;
import io.delaywheel.spring.SchedulerInterceptor;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.SenderContext;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Observes each send, and stores the trace context among the message's properties. The consumer continues the trace
 * from there, so delivery needs no span and costs no more.
 */
public final class SendObserver implements SchedulerInterceptor {

    private final ObservationRegistry registry;

    private static final class SendContext extends SenderContext<Map<String, String>> {
        final Map<String, String> properties = new LinkedHashMap<>();

        SendContext() {
            super((carrier, name, value) -> {
                if (carrier != null) {
                    carrier.put(name, value);
                }
            });
            setCarrier(properties);
        }
    }

    public SendObserver(ObservationRegistry registry) {
        this.registry = registry;
    }

    @Override
    @SuppressWarnings("NullAway") // observe() returns what the send does
    public <T> T aroundSend(Supplier<T> send) {
        return Observation.createNotStarted("delay.send", SendContext::new, registry)
                .contextualName("delay send")
                .lowCardinalityKeyValue("messaging.system", "pulsar")
                .observe(send);
    }

    @Override
    public Map<String, String> propertiesFor(DelayedMessage message) {
        Observation current = registry.getCurrentObservation();
        if (current == null || !(current.getContext() instanceof SendContext context)) {
            return Map.of();
        }
        current.highCardinalityKeyValue(
                "messaging.destination.name", message.to().topic());
        // A series would tie all of its occurrences to one trace, and differ from itself each time that it is sent.
        return message.repeat() == null ? context.properties : Map.of();
    }
}
