package io.delaywheel.spring.actuate;

import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.CompactedCount;
import io.delaywheel.pulsar.intake.Intake;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Locale;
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
    @ConditionalOnBean(Examiner.class)
    DeliveryMeters delayDeliveryMeters(MeterRegistry registry, DelayMetricsProperties properties) {
        return new DeliveryMeters(registry, properties.maxDestinations());
    }

    @Bean
    @ConditionalOnBean(Examiner.class)
    StatusGauges delayStatusGauges(Examiner examiner, MeterRegistry registry, DelayMetricsProperties properties) {
        return new StatusGauges(examiner::examine, registry, properties.refresh());
    }

    @Bean
    @ConditionalOnBean(Examiner.class)
    IntakeMeters delayIntakeMeters(MeterRegistry registry, DelayMetricsProperties properties) {
        return new IntakeMeters(registry, properties.maxDestinations());
    }

    @Bean
    SmartInitializingSingleton delayReaderMeters(
            MeterRegistry registry,
            ObjectProvider<CompactedConsumerTemplate> compacted,
            ObjectProvider<Intake> intake) {
        return () -> {
            compacted.ifUnique(template -> register(registry, template));
            intake.ifUnique(running -> register(registry, running));
        };
    }

    private static void register(MeterRegistry registry, CompactedConsumerTemplate template) {
        for (CompactedCount count : CompactedCount.values()) {
            String name =
                    "delay.compacted." + count.name().toLowerCase(Locale.ROOT).replace('_', '.');
            FunctionCounter.builder(name, template, counted -> (double) counted.count(count))
                    .register(registry);
        }
    }

    private static void register(MeterRegistry registry, Intake intake) {
        Gauge.builder(
                        "delay.intake.faults",
                        () -> intake.statuses().stream()
                                .filter(topic -> topic.state().isFault())
                                .count())
                .description("Topics and partitions whose intake needs an operator")
                .register(registry);
    }
}
