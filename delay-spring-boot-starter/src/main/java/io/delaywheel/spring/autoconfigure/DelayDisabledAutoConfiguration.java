package io.delaywheel.spring.autoconfigure;

import io.delaywheel.camel.DelayComponent;
import io.delaywheel.spring.internal.settings.DelaySetupException;
import org.apache.camel.spi.ComponentCustomizer;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;

/** With {@code delay.enabled=false}, keeps Camel from finding the component by itself and running an engine after all. */
@AutoConfiguration
@ConditionalOnDelayEnabled(false)
@ConditionalOnMissingBean(DelayComponent.class)
public class DelayDisabledAutoConfiguration {

    @Bean
    ComponentCustomizer delayComponentRefusal() {
        return ComponentCustomizer.forType(DelayComponent.class, component -> {
            throw new DelaySetupException(
                    "A route uses a delay: endpoint, but delay.enabled is false.",
                    "Leave the route out too, or set delay.role=schedule-only to store messages without a broker.");
        });
    }
}
