package io.delaywheel.spring.autoconfigure;

import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.Scheduler;
import io.delaywheel.camel.DelayComponent;
import io.delaywheel.camel.DelayGateway;
import io.delaywheel.camel.DestinationResolver;
import io.delaywheel.camel.PulsarClientSource;
import io.delaywheel.pulsar.internal.schema.SchemaCheck;
import io.delaywheel.pulsar.payload.KeptOnRetry;
import io.delaywheel.pulsar.payload.PayloadEncoder;
import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.spring.SchedulerInterceptor;
import io.delaywheel.spring.internal.annotation.DelayAnnotationPostProcessor;
import io.delaywheel.spring.internal.host.SpringPulsarBeans;
import io.delaywheel.spring.internal.lifecycle.SchemaCheckLifecycle;
import io.delaywheel.spring.internal.settings.DelayProperties;
import io.delaywheel.spring.internal.settings.DelaySetupException;
import io.delaywheel.spring.internal.settings.PayloadProperties;
import java.util.Map;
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
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;

/** The ways in: the {@code delay:} component, {@link DelayTemplate} and the annotations. */
@AutoConfiguration(after = DelayEngineAutoConfiguration.class)
@ConditionalOnDelayEnabled
@EnableConfigurationProperties({DelayProperties.class, PayloadProperties.class})
@Import(PayloadEncoderConfiguration.class)
public class DelayTemplateAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean
    DestinationResolver delayDestinationResolver(DelayProperties properties, ConfigurableListableBeanFactory beans) {
        SpringPulsarBeans host = new SpringPulsarBeans(beans);
        String namespace = Optional.ofNullable(properties.pulsar().namespace())
                .or(host::namespace)
                .orElse(Destination.DEFAULT_NAMESPACE);
        return DelaySetupException.checked(() -> new DestinationResolver(namespace, host::topic));
    }

    @Bean
    SchedulerInterceptor delayRetryProperties(PayloadProperties properties) {
        KeptOnRetry kept = properties.keptOnRetry();
        return new SchedulerInterceptor() {
            @Override
            public Map<String, String> propertiesFor(DelayedMessage message) {
                return kept.propertiesOf(message);
            }
        };
    }

    /** The client is looked up late, since it may be made from beans that send. */
    @Bean
    SchemaCheck delaySchemaCheck(ObjectProvider<PulsarClientSource> clients, PayloadProperties properties) {
        return new SchemaCheck(() -> clients.getObject().client(), properties.schemaCheck());
    }

    @Bean
    SchemaCheckLifecycle delaySchemaCheckLifecycle(SchemaCheck check, DelayProperties properties) {
        return new SchemaCheckLifecycle(check, properties.autoStartup());
    }

    /** Camel finds it by this name, and starts and stops it. Autowiring would stumble over a second DataSource. */
    @Bean(name = "delay-component", destroyMethod = "")
    @ConditionalOnMissingBean
    DelayComponent delayComponent(
            Scheduler scheduler,
            PayloadEncoder encoder,
            DestinationResolver destinations,
            PayloadProperties properties) {
        DelayComponent component = new DelayComponent();
        component.setAutowiredEnabled(false);
        component.setScheduler(scheduler);
        component.setEncoder(encoder);
        component.setKeptOnRetry(properties.keptOnRetry());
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
    DelayTemplate delayTemplate(
            DelayGateway gateway,
            PayloadEncoder encoder,
            DestinationResolver destinations,
            PayloadProperties properties) {
        return new DelayTemplate(gateway, encoder, destinations, properties.keptOnRetry());
    }

    @Bean
    @ConditionalOnMissingBean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static DelayAnnotationPostProcessor delayAnnotationPostProcessor(
            ConfigurableListableBeanFactory beans, Environment environment) {
        return new DelayAnnotationPostProcessor(beans, environment);
    }
}
