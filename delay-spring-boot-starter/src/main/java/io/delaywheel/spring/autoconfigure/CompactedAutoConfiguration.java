package io.delaywheel.spring.autoconfigure;

import static java.util.Objects.requireNonNullElse;

import io.delaywheel.Checkpoints;
import io.delaywheel.Destination;
import io.delaywheel.camel.CompactedComponent;
import io.delaywheel.camel.DestinationResolver;
import io.delaywheel.camel.PulsarClientSource;
import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.CompactedOptions;
import io.delaywheel.pulsar.payload.PayloadEncoder;
import io.delaywheel.spring.internal.host.HostPulsar;
import io.delaywheel.spring.internal.listener.LatestValueListeners;
import io.delaywheel.spring.internal.listener.ListenerReadiness;
import io.delaywheel.spring.internal.settings.CompactedProperties;
import io.delaywheel.spring.internal.settings.DelayProperties;
import io.delaywheel.spring.internal.settings.DelaySetupException;
import io.delaywheel.spring.internal.settings.DurationUnits;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.availability.ApplicationAvailabilityAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.util.function.SingletonSupplier;

/**
 * {@link CompactedConsumerTemplate}, the annotated listeners and the {@code compacted:} component. They connect at their first use, and work
 * with the wheel switched off: an application that only reads needs no database.
 */
@AutoConfiguration(
        after = {
            DelayPulsarAutoConfiguration.class,
            DelayTemplateAutoConfiguration.class,
            ApplicationAvailabilityAutoConfiguration.class
        })
@EnableConfigurationProperties(CompactedProperties.class)
@Import(PayloadEncoderConfiguration.class)
public class CompactedAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean(name = "delayDurationUnits")
    static ConfigurationPropertiesBindHandlerAdvisor compactedDurationUnits() {
        return DurationUnits::new;
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnProperty(name = "delay.compacted.enabled", matchIfMissing = true)
    static class Reading {

        @Bean
        @ConditionalOnMissingBean
        PulsarClientSource compactedPulsarClientSource(BeanFactory beans, Environment environment) {
            return new HostPulsar(beans, Binder.get(environment), pulsar(environment)).clientSource();
        }

        @Bean
        @ConditionalOnMissingBean
        CompactedOptions compactedOptions(
                CompactedProperties properties, ObjectProvider<DestinationResolver> resolver, Environment environment) {
            DestinationResolver destinations = resolver.getIfUnique(() -> new DestinationResolver(
                    requireNonNullElse(pulsar(environment).namespace(), Destination.DEFAULT_NAMESPACE)));
            try {
                return properties.options().withNamespace(destinations.namespace());
            } catch (IllegalArgumentException e) {
                throw new DelaySetupException(
                        "A setting under delay.compacted.* is invalid.", String.valueOf(e.getMessage()));
            }
        }

        @Bean
        @ConditionalOnMissingBean
        CompactedConsumerTemplate compactedConsumerTemplate(PulsarClientSource clients, CompactedOptions options) {
            return new CompactedConsumerTemplate(clients::client, options);
        }

        @Bean
        LatestValueListeners latestValueListeners(
                ConfigurableApplicationContext context, ObjectProvider<CompactedConsumerTemplate> template) {
            return new LatestValueListeners(context, SingletonSupplier.of(template::getObject)::obtain);
        }

        /** It is registered after Boot's own record of readiness, and so has the last word. */
        @Bean
        ListenerReadiness latestValueReadiness(ApplicationEventPublisher events, LatestValueListeners listeners) {
            return new ListenerReadiness(events, listeners);
        }

        /** Camel finds it by this name, and starts and stops it. */
        @Bean(name = "compacted-component", destroyMethod = "")
        @ConditionalOnMissingBean
        CompactedComponent compactedComponent(
                ObjectProvider<CompactedConsumerTemplate> template,
                ObjectProvider<PayloadEncoder> encoder,
                ObjectProvider<Checkpoints> checkpoints) {
            CompactedComponent component = new CompactedComponent();
            template.ifUnique(component::setTemplate);
            encoder.ifUnique(component::setEncoder);
            checkpoints.ifUnique(component::setCheckpoints);
            return component;
        }
    }

    private static DelayProperties.Pulsar pulsar(Environment environment) {
        return Binder.get(environment).bindOrCreate("delay.pulsar", DelayProperties.Pulsar.class);
    }
}
