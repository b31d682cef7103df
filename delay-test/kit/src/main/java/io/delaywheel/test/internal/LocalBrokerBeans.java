package io.delaywheel.test.internal;

import io.delaywheel.engine.Engine;
import io.delaywheel.spring.DelayDataSource;
import io.delaywheel.test.AutoConfigureLocalBroker;
import java.util.Optional;
import javax.sql.DataSource;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;

/** The beans of {@link AutoConfigureLocalBroker}. It is no {@code @Configuration}, so that no component scan finds it. */
final class LocalBrokerBeans {

    private final TestSchema schema;

    LocalBrokerBeans(TestSchema schema) {
        this.schema = schema;
    }

    /** The engine is injected directly, so that this bean is closed before it and its data source. */
    @Bean
    @Lazy(false)
    DisposableBean delayTestSchemaRemoval(
            Optional<Engine> engine,
            @DelayDataSource ObjectProvider<DataSource> marked,
            ObjectProvider<DataSource> any) {
        if (engine.isEmpty() || schema.name() == null) {
            return () -> {};
        }
        WheelTables tables =
                schema.tables(AutoConfigureLocalBroker.class, engine.get(), marked.getIfAvailable(any::getObject));
        return () -> {
            engine.get().stop();
            tables.dropOwnSchema();
        };
    }
}
