package io.delaywheel.test.internal;

import io.delaywheel.camel.DestinationResolver;
import io.delaywheel.camel.PulsarClientSource;
import io.delaywheel.engine.Engine;
import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.CompactedStatus;
import io.delaywheel.pulsar.payload.PayloadEncoder;
import io.delaywheel.pulsar.schema.SchemaCheckMode;
import io.delaywheel.spi.DeliveryListener;
import io.delaywheel.spring.EngineCustomizer;
import io.delaywheel.test.AutoConfigureTestWheel;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.camel.Ordered;
import org.apache.camel.component.pulsar.PulsarComponent;
import org.apache.camel.spi.ComponentCustomizer;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.core.env.Environment;

/** The beans of {@link AutoConfigureTestWheel}. It is no {@code @Configuration}, so that no component scan finds it. */
final class TestWheelBeans {

    private final SteppedClock clock;
    private final TestSchema schema;
    private final MemoryTopics topics = new MemoryTopics();
    private boolean customized;

    TestWheelBeans(SteppedClock clock, TestSchema schema) {
        this.clock = clock;
        this.schema = schema;
    }

    /** As a publisher bean it keeps the starter from setting up its own, which would ask for a broker. */
    @Bean
    @Primary
    CapturingPublisher delayTestCapture(ObjectProvider<PayloadEncoder> encoder, Environment environment) {
        SchemaCheckMode strategy = Binder.get(environment)
                .bind("delay.schema-check", SchemaCheckMode.class)
                .orElse(SchemaCheckMode.FULL);
        return new CapturingPublisher(
                clock, topics, encoder.getIfUnique(PayloadEncoder::new), new RegisteredSchemas(strategy));
    }

    @Bean
    @Primary
    PulsarClientSource delayTestClientSource() {
        return PulsarClientSource.of(NoBroker.client(topics));
    }

    /** Even the endpoint of a route that is not started wants a client. */
    @Bean
    ComponentCustomizer delayTestPulsarComponent() {
        return ComponentCustomizer.builder(PulsarComponent.class)
                .withOrder(Ordered.LOWEST)
                .build(component -> component.setPulsarClient(NoBroker.client(topics)));
    }

    @Bean
    EngineCustomizer delayTestEngineCustomizer(CapturingPublisher capture) {
        return builder -> {
            builder.clock(clock)
                    .adjustTenants(schema::adjust)
                    .publisher(capture)
                    .listener(capture.expiries());
            customized = true;
        };
    }

    @Bean(destroyMethod = "close")
    SteppedWheel delaySteppedWheel(
            Optional<Engine> found,
            ObjectProvider<DestinationResolver> destinations,
            ListableBeanFactory beans,
            ObjectProvider<CompactedConsumerTemplate> templates,
            CapturingPublisher capture) {
        // Injected directly, so that this bean is closed before the engine and its data source.
        Engine engine = found.orElse(null);
        if (engine == null || !customized) {
            throw new IllegalStateException(
                    "@AutoConfigureTestWheel needs the engine that the starter sets up. Leave delay.enabled on, and declare no Engine bean in this test.");
        }
        AllTables tables = schema.tables(AutoConfigureTestWheel.class, engine);
        boolean unobserved = beans.getBeanNamesForType(EngineCustomizer.class).length == 1
                && Stream.of(beans.getBeanNamesForType(DeliveryListener.class))
                        .map(beans::getType)
                        .allMatch(type -> type != null && type.getName().startsWith("io.delaywheel.spring.internal."));
        List<CompactedConsumerTemplate> readers = templates.stream().toList();
        topics.alsoWaitWhile(() -> readers.stream()
                .flatMap(template -> template.statuses().stream())
                .anyMatch(status -> status.state() == CompactedStatus.State.CATCHING_UP));
        return new SteppedWheel(engine, tables, clock, capture, destinations.getObject(), unobserved);
    }
}
