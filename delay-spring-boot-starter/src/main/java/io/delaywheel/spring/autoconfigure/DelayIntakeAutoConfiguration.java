package io.delaywheel.spring.autoconfigure;

import io.delaywheel.camel.DestinationResolver;
import io.delaywheel.camel.PulsarClientSource;
import io.delaywheel.engine.Engine;
import io.delaywheel.pulsar.intake.Intake;
import io.delaywheel.pulsar.intake.IntakeListener;
import io.delaywheel.spring.internal.lifecycle.IntakeLifecycle;
import io.delaywheel.spring.internal.settings.DelayProperties;
import io.delaywheel.spring.internal.settings.DelaySetupException;
import io.delaywheel.spring.internal.settings.DurationUnits;
import io.delaywheel.spring.internal.settings.IntakeProperties;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** An {@link Intake}, where {@code delay.intake} names a topic. It tells every {@link IntakeListener} bean. */
@AutoConfiguration(after = {DelayPulsarAutoConfiguration.class, DelayTemplateAutoConfiguration.class})
@ConditionalOnDelayEnabled
@EnableConfigurationProperties({DelayProperties.class, IntakeProperties.class})
public class DelayIntakeAutoConfiguration {

    @Bean
    @Conditional(NamesTopics.class)
    @ConditionalOnMissingBean
    Intake delayIntake(
            IntakeProperties properties,
            PulsarClientSource clients,
            Engine engine,
            DestinationResolver resolver,
            ObjectProvider<IntakeListener> listeners) {
        Intake.Builder builder = Intake.builder(clients::client, engine.adopter())
                .maxMessageBytes(engine.settings().maxMessageBytes());
        listeners.orderedStream().forEach(builder::listener);
        try {
            return properties.applyTo(builder, resolver).build();
        } catch (IllegalArgumentException e) {
            throw new DelaySetupException("A setting under delay.intake is invalid.", String.valueOf(e.getMessage()));
        }
    }

    @Bean
    @Conditional(NamesTopics.class)
    SmartLifecycle delayIntakeLifecycle(Intake intake, PulsarClientSource clients, DelayProperties properties) {
        return new IntakeLifecycle(intake, clients, properties.autoStartup());
    }

    static final class NamesTopics implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return Binder.get(context.getEnvironment())
                    .bind(
                            IntakeProperties.PREFIX,
                            Bindable.of(IntakeProperties.class),
                            new DurationUnits(BindHandler.DEFAULT))
                    .map(IntakeProperties::namesTopics)
                    .orElse(false);
        }
    }
}
