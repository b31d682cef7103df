package io.delaywheel.spring.autoconfigure;

import io.delaywheel.Destination;
import io.delaywheel.Scheduler;
import io.delaywheel.camel.DelayComponent;
import io.delaywheel.camel.DelayGateway;
import io.delaywheel.camel.DestinationResolver;
import io.delaywheel.pulsar.payload.PayloadEncoder;
import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.spring.aop.DelayAnnotationPostProcessor;
import java.util.Optional;
import org.apache.camel.CamelContext;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;

/** The ways in: the {@code delay:} component, {@link DelayTemplate} and the annotations. */
@AutoConfiguration(after = DelayEngineAutoConfiguration.class)
@ConditionalOnDelayEnabled
@EnableConfigurationProperties(DelayProperties.class)
public class DelayTemplateAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean
    DestinationResolver delayDestinationResolver(DelayProperties properties, ConfigurableListableBeanFactory beans) {
        SpringPulsar host = new SpringPulsar(beans);
        String namespace = Optional.ofNullable(properties.pulsar().namespace())
                .or(host::namespace)
                .orElse(Destination.DEFAULT_NAMESPACE);
        return DelaySetupException.checked(() -> new DestinationResolver(namespace, host::topic));
    }

    @Bean
    @ConditionalOnMissingBean
    PayloadEncoder delayPayloadEncoder(ConfigurableListableBeanFactory beans) {
        return new PayloadEncoder(new SpringPulsar(beans)::schema);
    }

    /** Camel finds it by this name, and starts and stops it. Autowiring would stumble over a second DataSource. */
    @Bean(name = "delay-component", destroyMethod = "")
    @ConditionalOnMissingBean
    DelayComponent delayComponent(Scheduler scheduler, PayloadEncoder encoder, DestinationResolver destinations) {
        DelayComponent component = new DelayComponent();
        component.setAutowiredEnabled(false);
        component.setScheduler(scheduler);
        component.setEncoder(encoder);
        component.setNamespace(destinations.namespace());
        return component;
    }

    @Bean
    @ConditionalOnMissingBean
    DelayGateway delayGateway(Scheduler scheduler) {
        return new DelayGateway(scheduler);
    }

    /** Late, so that the beans that Camel's context is made from may use the template. */
    @Bean
    SmartInitializingSingleton delayGatewayAttachment(DelayGateway gateway, ObjectProvider<CamelContext> context) {
        return () -> context.ifUnique(gateway::attach);
    }

    @Bean
    @ConditionalOnMissingBean
    DelayTemplate delayTemplate(DelayGateway gateway, PayloadEncoder encoder, DestinationResolver destinations) {
        return new DelayTemplate(gateway, encoder, destinations);
    }

    @Bean
    @ConditionalOnMissingBean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static DelayAnnotationPostProcessor delayAnnotationPostProcessor(
            ConfigurableListableBeanFactory beans, Environment environment) {
        return new DelayAnnotationPostProcessor(beans, environment);
    }
}
