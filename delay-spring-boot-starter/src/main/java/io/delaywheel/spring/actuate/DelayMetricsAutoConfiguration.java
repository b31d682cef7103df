package io.delaywheel.spring.actuate;

import io.delaywheel.engine.Engine;
import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.intake.Intake;
import io.delaywheel.spring.internal.health.DownDestinations;
import io.delaywheel.spring.internal.health.WheelDiagnostics;
import io.delaywheel.spring.internal.health.WheelReadings;
import io.delaywheel.spring.internal.metrics.DelayMetricsProperties;
import io.delaywheel.spring.internal.metrics.DeliveryMeters;
import io.delaywheel.spring.internal.metrics.FollowerGauges;
import io.delaywheel.spring.internal.metrics.IntakeMeters;
import io.delaywheel.spring.internal.metrics.ReaderMeters;
import io.delaywheel.spring.internal.metrics.StatusGauges;
import io.delaywheel.spring.internal.metrics.WheelMeters;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;

/** The meters named {@code delay.*}, where there is a {@link MeterRegistry}. */
@AutoConfiguration(
        after = DelayInspectionAutoConfiguration.class,
        afterName = {
            "org.springframework.boot.actuate.autoconfigure.metrics.CompositeMeterRegistryAutoConfiguration",
            "org.springframework.boot.micrometer.metrics.autoconfigure.CompositeMeterRegistryAutoConfiguration"
        })
@ConditionalOnClass(MeterRegistry.class)
@ConditionalOnBean(MeterRegistry.class)
@ConditionalOnProperty(name = "management.metrics.delay.enabled", matchIfMissing = true)
@EnableConfigurationProperties(DelayMetricsProperties.class)
public class DelayMetricsAutoConfiguration {

    @Bean
    @ConditionalOnBean(WheelDiagnostics.class)
    DeliveryMeters delayDeliveryMeters(MeterRegistry registry, DelayMetricsProperties properties) {
        return new DeliveryMeters(registry, properties.maxDestinations());
    }

    @Bean
    @ConditionalOnBean(WheelDiagnostics.class)
    WheelMeters delayWheelMeters(MeterRegistry registry, WheelReadings readings, DelayMetricsProperties properties) {
        return new WheelMeters(registry, readings, properties.maxWheels());
    }

    @Bean
    @ConditionalOnBean(WheelDiagnostics.class)
    StatusGauges delayStatusGauges(
            WheelDiagnostics diagnostics,
            Engine engine,
            WheelMeters wheels,
            DownDestinations down,
            MeterRegistry registry,
            DelayMetricsProperties properties) {
        return new StatusGauges(
                engine.hasTenants() ? wheels::read : () -> List.of(diagnostics.diagnose()),
                down::count,
                registry,
                properties.refresh());
    }

    @Bean
    @ConditionalOnBean(WheelDiagnostics.class)
    IntakeMeters delayIntakeMeters(MeterRegistry registry, DelayMetricsProperties properties) {
        return new IntakeMeters(registry, properties.maxDestinations());
    }

    @Bean
    SmartInitializingSingleton delayReaderMeters(
            MeterRegistry registry,
            ObjectProvider<CompactedConsumerTemplate> compacted,
            ObjectProvider<Intake> intake,
            DelayMetricsProperties properties) {
        return () -> {
            compacted.ifUnique(template -> ReaderMeters.register(registry, template));
            compacted.ifUnique(template -> FollowerGauges.register(registry, template, properties.maxDestinations()));
            intake.ifUnique(running -> ReaderMeters.register(registry, running));
        };
    }
}
