package io.delaywheel.test.internal;

import io.delaywheel.test.broker.LocalBroker;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts a broker for an application that runs with the kit on its class path, as under {@code spring-boot:test-run}. */
final class LocalBrokerProfile implements ApplicationContextInitializer<ConfigurableApplicationContext> {

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        if (context.getEnvironment().matchesProfiles("delay-local-broker")) {
            LocalBrokerSettings.apply(context, LocalBroker.sharedWithProgress());
        }
    }
}
