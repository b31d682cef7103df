package io.delaywheel.spring.autoconfigure;

import io.delaywheel.camel.DelayComponent;
import io.delaywheel.camel.DestinationResolver;
import io.delaywheel.camel.PulsarClientSource;
import io.delaywheel.engine.Engine;
import io.delaywheel.pulsar.publish.ProducerCustomizer;
import io.delaywheel.pulsar.publish.PulsarPublisher;
import io.delaywheel.spi.Publisher;
import io.delaywheel.spring.internal.annotation.DelayAnnotationPostProcessor;
import io.delaywheel.spring.internal.host.HostPulsar;
import io.delaywheel.spring.internal.lifecycle.DestinationCheck;
import io.delaywheel.spring.internal.settings.DelayProperties;
import io.delaywheel.spring.internal.settings.DelaySetupException;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** The way to the broker. Nothing here connects until the application starts, and no {@code PulsarClient} is a bean. */
@AutoConfiguration(
        before = DelayEngineAutoConfiguration.class,
        afterName = {
            "org.springframework.boot.autoconfigure.pulsar.PulsarAutoConfiguration",
            "org.springframework.boot.pulsar.autoconfigure.PulsarAutoConfiguration"
        })
@ConditionalOnDelayEnabled
@EnableConfigurationProperties(DelayProperties.class)
public class DelayPulsarAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean
    PulsarClientSource delayPulsarClientSource(BeanFactory beans, Environment environment, DelayProperties properties) {
        return new HostPulsar(beans, Binder.get(environment), properties.pulsar()).clientSource();
    }

    @Configuration(proxyBeanMethods = false)
    @Conditional(Delivers.class)
    @ConditionalOnMissingBean({Publisher.class, Engine.class})
    static class Publishing {

        @Bean
        PulsarPublisher delayPublisher(
                PulsarClientSource clients,
                DelayProperties properties,
                DestinationResolver resolver,
                ObjectProvider<ProducerCustomizer> customizers) {
            List<ProducerCustomizer> all = customizers.orderedStream().toList();
            return new PulsarPublisher(
                    clients::client,
                    DelaySetupException.checked(() -> properties.settingsByDestination(resolver)),
                    (to, builder) -> all.forEach(customizer -> customizer.customize(to, builder)));
        }

        @Bean
        DestinationCheck delayDestinationCheck(
                PulsarClientSource clients,
                PulsarPublisher publisher,
                DelayProperties properties,
                DestinationResolver resolver,
                ObjectProvider<DelayAnnotationPostProcessor> annotations,
                ObjectProvider<DelayComponent> component) {
            DestinationCheck check = new DestinationCheck(
                    clients,
                    publisher,
                    properties.autoStartup(),
                    () -> Stream.concat(
                                    properties.destinationSettings(resolver).keySet().stream(),
                                    annotations.stream().flatMap(found -> found.literalDestinations().stream()))
                            .toList());
            component.ifUnique(delay -> delay.observeDestinations(check::add));
            return check;
        }
    }

    /** Binds the role, so that every spelling that Boot accepts counts. */
    static final class Delivers implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            DelayProperties.Role role = Binder.get(context.getEnvironment())
                    .bind("delay.role", DelayProperties.Role.class)
                    .orElse(DelayProperties.Role.ALL);
            return role == DelayProperties.Role.ALL;
        }
    }
}
