package io.delaywheel.camel.internal;

import static java.util.Objects.requireNonNull;

import io.delaywheel.Scheduler;
import io.delaywheel.camel.DelayComponent;
import io.delaywheel.camel.PulsarClientSource;
import io.delaywheel.engine.Engine;
import io.delaywheel.pulsar.publish.PulsarPublisher;
import javax.sql.DataSource;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.jspecify.annotations.Nullable;

/** The engine that a component runs when it is given only a database, with its publisher and client. */
public final class ComponentEngine {

    private @Nullable PulsarClientSource clients;
    private @Nullable PulsarPublisher publisher;
    private volatile @Nullable Engine engine;

    public void start(DelayComponent component, DataSource dataSource) {
        Engine.Builder builder = Engine.builder(dataSource).settings(component.getSettings());
        if (!component.isScheduleOnly()) {
            clients = PulsarClientSource.of(component.getCamelContext());
            PulsarClient client = clients.client();
            publisher = new PulsarPublisher(
                    () -> client, to -> component.getDestinationSettings(), component.getProducerCustomizer());
            builder.publisher(publisher);
        }
        Engine opened = builder.open();
        engine = opened;
        opened.start();
    }

    public Scheduler scheduler() {
        return requireNonNull(engine, "The delay component is still starting.").scheduler();
    }

    @SuppressWarnings("EmptyTryBlock") // closes each part that exists, the engine first
    public void close() throws PulsarClientException {
        try (PulsarClientSource last = clients;
                PulsarPublisher second = publisher;
                Engine first = engine) {}
    }
}
