package io.delaywheel.test.internal;

import io.delaywheel.camel.DestinationResolver;
import io.delaywheel.camel.PulsarClientSource;
import io.delaywheel.engine.Engine;
import io.delaywheel.pulsar.payload.PayloadEncoder;
import io.delaywheel.spi.DeliveryListener;
import io.delaywheel.spring.DelayDataSource;
import io.delaywheel.spring.EngineCustomizer;
import io.delaywheel.test.AutoConfigureTestWheel;
import java.util.Optional;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.camel.Ordered;
import org.apache.camel.component.pulsar.PulsarComponent;
import org.apache.camel.spi.ComponentCustomizer;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;

/** The beans of {@link AutoConfigureTestWheel}. It is no {@code @Configuration}, so that no component scan finds it. */
final class TestWheelBeans {

    private final SteppedClock clock;
    private final TestSchema schema;
    private boolean customized;

    TestWheelBeans(SteppedClock clock, TestSchema schema) {
        this.clock = clock;
        this.schema = schema;
    }

    /** As a publisher bean it keeps the starter from setting up its own, which would ask for a broker. */
    @Bean
    @Primary
    CapturingPublisher delayTestCapture(ObjectProvider<PayloadEncoder> encoder) {
        return new CapturingPublisher(clock, encoder.getIfUnique(PayloadEncoder::new));
    }

    @Bean
    @Primary
    PulsarClientSource delayTestClientSource() {
        return PulsarClientSource.of(NoBroker.client());
    }

    /** Even the endpoint of a route that is not started wants a client. */
    @Bean
    ComponentCustomizer delayTestPulsarComponent() {
        return ComponentCustomizer.builder(PulsarComponent.class)
                .withOrder(Ordered.LOWEST)
                .build(component -> component.setPulsarClient(NoBroker.client()));
    }

    @Bean
    EngineCustomizer delayTestEngineCustomizer(CapturingPublisher capture) {
        return builder -> {
            builder.clock(clock).publisher(capture).listener(capture.expiries());
            customized = true;
        };
    }

    @Bean(destroyMethod = "close")
    SteppedWheel delaySteppedWheel(
            Optional<Engine> found,
            ObjectProvider<DestinationResolver> destinations,
            @DelayDataSource ObjectProvider<DataSource> marked,
            ObjectProvider<DataSource> any,
            ListableBeanFactory beans,
            CapturingPublisher capture) {
        // Injected directly, so that this bean is closed before the engine and its data source.
        Engine engine = found.orElse(null);
        if (engine == null || !customized) {
            throw new IllegalStateException("@AutoConfigureTestWheel needs the engine that the starter sets up. Use it"
                    + " with @SpringBootTest, leave delay.enabled on, and declare no Engine bean in this test.");
        }
        WheelTables tables = schema.tables(AutoConfigureTestWheel.class, engine, marked.getIfAvailable(any::getObject));
        boolean unobserved = beans.getBeanNamesForType(EngineCustomizer.class).length == 1
                && Stream.of(beans.getBeanNamesForType(DeliveryListener.class))
                        .map(beans::getType)
                        .allMatch(type -> type != null && type.getName().startsWith("io.delaywheel.spring.internal."));
        return new SteppedWheel(engine, tables, clock, capture, destinations.getObject(), unobserved);
    }
}
