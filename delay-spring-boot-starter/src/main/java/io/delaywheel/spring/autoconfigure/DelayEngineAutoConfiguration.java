package io.delaywheel.spring.autoconfigure;

import io.delaywheel.BulkOperations;
import io.delaywheel.Checkpoints;
import io.delaywheel.EngineSettings;
import io.delaywheel.Operations;
import io.delaywheel.Scheduler;
import io.delaywheel.SeriesOperations;
import io.delaywheel.Tenants;
import io.delaywheel.camel.DestinationResolver;
import io.delaywheel.engine.Engine;
import io.delaywheel.spi.DeliveryListener;
import io.delaywheel.spi.Publisher;
import io.delaywheel.spring.DelayDataSource;
import io.delaywheel.spring.EngineCustomizer;
import io.delaywheel.spring.SchedulerInterceptor;
import io.delaywheel.spring.internal.callbacks.DeliveryListeners;
import io.delaywheel.spring.internal.callbacks.InterceptedScheduler;
import io.delaywheel.spring.internal.host.HostDatabases;
import io.delaywheel.spring.internal.lifecycle.EngineLifecycle;
import io.delaywheel.spring.internal.lifecycle.StartUpMove;
import io.delaywheel.spring.internal.settings.DelayProperties;
import io.delaywheel.spring.internal.settings.DelaySetupException;
import io.delaywheel.spring.internal.settings.DurationUnits;
import io.delaywheel.spring.internal.settings.UnknownSettings;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.sql.init.dependency.DatabaseInitializationDependencyConfigurer;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;

/** The engine on the application's database, with its {@link Scheduler} and {@link Operations}. */
@AutoConfiguration(
        afterName = {
            "org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration",
            "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration"
        })
@ConditionalOnDelayEnabled
@EnableConfigurationProperties(DelayProperties.class)
@Import(DatabaseInitializationDependencyConfigurer.class)
public class DelayEngineAutoConfiguration {

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static ConfigurationPropertiesBindHandlerAdvisor delayDurationUnits() {
        return DurationUnits::new;
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static UnknownSettings delayUnknownSettings(ListableBeanFactory beans, Environment environment) {
        return new UnknownSettings(beans, environment);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static BeanPostProcessor delayTransactionWatch() {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessBeforeInitialization(Object bean, String name) {
                if (bean instanceof ConfigurableTransactionManager manager) {
                    Engine.watch(manager);
                }
                return bean;
            }
        };
    }

    @Bean
    @ConditionalOnMissingBean
    EngineSettings delayEngineSettings(DelayProperties properties, ObjectProvider<DestinationResolver> resolver) {
        return DelaySetupException.checked(
                () -> properties.engineSettings(topic -> resolver.getObject().resolve(topic)));
    }

    /** Opens after the application's own migrations, which would refuse a schema that already holds our tables. */
    @Bean
    @ConditionalOnMissingBean
    @DependsOnDatabaseInitialization
    Engine delayEngine(
            ObjectProvider<Tenants> tenants,
            @DelayDataSource ObjectProvider<DataSource> marked,
            ListableBeanFactory beans,
            DelayProperties properties,
            EngineSettings settings,
            ObjectProvider<Publisher> publisher,
            DeliveryListeners listeners,
            ObjectProvider<EngineCustomizer> customizers) {
        Engine.Builder builder = HostDatabases.engineOn(
                        tenants.getIfAvailable(), marked.stream().toList(), beans)
                .homeWheel(
                        StringUtils.hasText(properties.homeWheel())
                                ? properties.homeWheel().strip()
                                : null)
                .settings(settings)
                .requireTransaction(properties.requireTransaction())
                .listener(listeners.forwarder());
        if (properties.role() == DelayProperties.Role.ALL) {
            publisher.ifAvailable(builder::publisher);
        }
        customizers.orderedStream().forEach(customizer -> customizer.customize(builder));
        Engine engine = builder.open();
        StartUpMove.run(properties.moveFrom(), engine);
        return engine;
    }

    @Bean(destroyMethod = "")
    @ConditionalOnMissingBean
    Scheduler delayScheduler(Engine engine, ObjectProvider<SchedulerInterceptor> interceptors) {
        return new InterceptedScheduler(
                engine.scheduler(),
                SingletonSupplier.of(() -> interceptors.orderedStream().toList())::obtain);
    }

    @Bean(destroyMethod = "")
    @ConditionalOnMissingBean
    Operations delayOperations(Engine engine) {
        return engine.operations();
    }

    @Bean(destroyMethod = "")
    @ConditionalOnMissingBean
    SeriesOperations delaySeriesOperations(Engine engine) {
        return engine.series();
    }

    @Bean(destroyMethod = "")
    @ConditionalOnMissingBean
    BulkOperations delayBulkOperations(Engine engine) {
        return engine.bulk();
    }

    @Bean(destroyMethod = "")
    @ConditionalOnMissingBean
    Checkpoints delayCheckpoints(Engine engine, ObjectProvider<PlatformTransactionManager> managers) {
        return engine.checkpoints(
                () -> Stream.concat(Stream.ofNullable(managers.getIfUnique()), managers.orderedStream())
                        .toList());
    }

    @Bean
    DeliveryListeners delayListeners(ObjectProvider<DeliveryListener> listeners, ApplicationEventPublisher events) {
        return new DeliveryListeners(listeners, events);
    }

    @Bean
    @ConditionalOnMissingBean(name = "delayEngineLifecycle")
    EngineLifecycle delayEngineLifecycle(Engine engine, DelayProperties properties) {
        return new EngineLifecycle(engine, properties.autoStartup());
    }
}
