package io.delaywheel.test.internal;

import io.delaywheel.test.broker.LocalBroker;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;

/** Points an application at a local broker. */
final class LocalBrokerSettings {
    private static final String OWN_ADDRESS = "delay.pulsar.service-url";

    private LocalBrokerSettings() {}

    static void apply(ConfigurableApplicationContext context, LocalBroker broker) {
        Map<String, Object> settings = new HashMap<>(Map.of(
                "local.pulsar.service-url", broker.serviceUrl(),
                "camel.component.pulsar.service-url", broker.serviceUrl(),
                "spring.pulsar.client.service-url", broker.serviceUrl(),
                "spring.pulsar.admin.service-url", broker.adminUrl()));
        // Only overridden, never added: beside a PulsarClient bean the starter would warn that it is not used.
        if (context.getEnvironment().containsProperty(OWN_ADDRESS)) {
            settings.put(OWN_ADDRESS, broker.serviceUrl());
        }
        // The local broker has no TLS, and the starter refuses TLS settings that would go unused.
        for (String tls : List.of("bundle", "trust-certs-file", "certificate-file", "key-file", "verify-hostname")) {
            settings.put("delay.pulsar.tls." + tls, "");
        }
        context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("delayLocalBroker", settings));
        if (!context.getBeanFactory().containsSingleton("delayLocalBroker")) {
            context.getBeanFactory().registerSingleton("delayLocalBroker", broker);
        }
    }
}
