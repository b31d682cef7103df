package io.delaywheel.spring.actuate;

import io.delaywheel.engine.Engine;
import io.delaywheel.spring.autoconfigure.DelayTemplateAutoConfiguration;
import io.delaywheel.spring.internal.metrics.SendObserver;
import io.micrometer.observation.ObservationRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;

/** The observation {@code delay.send}, where there is an {@link ObservationRegistry}. */
@AutoConfiguration(
        after = DelayTemplateAutoConfiguration.class,
        afterName = {
            "org.springframework.boot.actuate.autoconfigure.observation.ObservationAutoConfiguration",
            "org.springframework.boot.micrometer.observation.autoconfigure.ObservationAutoConfiguration"
        })
@ConditionalOnClass(ObservationRegistry.class)
@ConditionalOnBean({Engine.class, ObservationRegistry.class})
public class DelayObservationAutoConfiguration {

    @Bean
    SendObserver delaySendObserver(ObservationRegistry registry) {
        return new SendObserver(registry);
    }
}
