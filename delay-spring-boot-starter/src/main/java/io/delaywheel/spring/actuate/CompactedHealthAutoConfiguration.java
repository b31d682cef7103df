package io.delaywheel.spring.actuate;

import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.spring.autoconfigure.CompactedAutoConfiguration;
import io.delaywheel.spring.internal.endpoint.HealthIndicatorFactory;
import io.delaywheel.spring.internal.endpoint.HealthReport;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;

/** The health indicator {@code compacted}, for the health API of Spring Boot 3 or 4. It needs no wheel. */
@AutoConfiguration(after = CompactedAutoConfiguration.class)
@ConditionalOnBean(CompactedConsumerTemplate.class)
@ConditionalOnMissingBean(name = {"compactedHealthIndicator", "compactedHealthContributor"})
@ConditionalOnExpression("${management.health.compacted.enabled:${management.health.defaults.enabled:true}}")
public class CompactedHealthAutoConfiguration {

    @Bean
    @ConditionalOnClass(name = HealthIndicatorFactory.BOOT_3)
    static HealthIndicatorFactory compactedHealthIndicator(ObjectProvider<CompactedConsumerTemplate> templates) {
        return indicator(HealthIndicatorFactory.BOOT_3, templates);
    }

    @Bean
    @ConditionalOnClass(name = HealthIndicatorFactory.BOOT_4)
    static HealthIndicatorFactory compactedHealthContributor(ObjectProvider<CompactedConsumerTemplate> templates) {
        return indicator(HealthIndicatorFactory.BOOT_4, templates);
    }

    private static HealthIndicatorFactory indicator(String type, ObjectProvider<CompactedConsumerTemplate> templates) {
        return new HealthIndicatorFactory(
                type,
                () -> HealthReport.of(templates.stream()
                        .flatMap(template -> template.statuses().stream())
                        .toList()));
    }
}
