package io.delaywheel.test.internal;

import io.delaywheel.test.AutoConfigureLocalBroker;
import io.delaywheel.test.broker.LocalBroker;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotatedBeanDefinitionReader;
import org.springframework.core.env.MapPropertySource;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.MergedContextConfiguration;

/** Sets a context up for {@link AutoConfigureLocalBroker}. */
record LocalBrokerCustomizer(boolean ownSchema) implements ContextCustomizer {

    private static final String OWN_ADDRESS = "delay.pulsar.service-url";

    @Override
    public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration configuration) {
        LocalBroker broker = LocalBroker.shared();
        Map<String, Object> settings = new HashMap<>(Map.of(
                "local.pulsar.service-url",
                broker.serviceUrl(),
                "camel.component.pulsar.service-url",
                broker.serviceUrl(),
                "spring.pulsar.client.service-url",
                broker.serviceUrl(),
                "spring.pulsar.admin.service-url",
                broker.adminUrl()));
        // Only overridden, never added: beside a PulsarClient bean the starter would warn that it is not used.
        if (context.getEnvironment().containsProperty(OWN_ADDRESS)) {
            settings.put(OWN_ADDRESS, broker.serviceUrl());
        }
        // The local broker has no TLS, and the starter refuses TLS settings that would go unused.
        for (String tls : List.of("bundle", "trust-certs-file", "certificate-file", "key-file", "verify-hostname")) {
            settings.put("delay.pulsar.tls." + tls, "");
        }
        TestSchema schema = TestSchema.of(ownSchema);
        settings.putAll(schema.settings());
        context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("delayLocalBroker", settings));
        context.getBeanFactory().registerSingleton("delayLocalBroker", broker);
        new AnnotatedBeanDefinitionReader((BeanDefinitionRegistry) context.getBeanFactory(), context.getEnvironment())
                .registerBean(LocalBrokerBeans.class, "delayLocalBrokerBeans", () -> new LocalBrokerBeans(schema));
    }
}
