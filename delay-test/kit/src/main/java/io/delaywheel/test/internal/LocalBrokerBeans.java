package io.delaywheel.test.internal;

import io.delaywheel.engine.Engine;
import io.delaywheel.spring.EngineCustomizer;
import io.delaywheel.test.AutoConfigureLocalBroker;
import java.util.Optional;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;

/** The beans of {@link AutoConfigureLocalBroker}. It is no {@code @Configuration}, so that no component scan finds it. */
final class LocalBrokerBeans {

    private final TestSchema schema;

    LocalBrokerBeans(TestSchema schema) {
        this.schema = schema;
    }

    @Bean
    EngineCustomizer delayTestTenantSchemas() {
        return builder -> builder.adjustTenants(schema::adjust);
    }

    /** The engine is injected directly, so that this bean is closed before it and its data source. */
    @Bean
    @Lazy(false)
    DisposableBean delayTestSchemaRemoval(Optional<Engine> engine) {
        if (engine.isEmpty() || schema.name() == null) {
            return () -> {};
        }
        AllTables tables = schema.tables(AutoConfigureLocalBroker.class, engine.get());
        return () -> {
            engine.get().stop();
            tables.dropOwnSchemas();
        };
    }
}
