package io.delaywheel.spring.actuate;

import io.delaywheel.spring.internal.endpoint.HealthIndicatorFactory;
import io.delaywheel.spring.internal.health.WheelDiagnostics;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;

/** The health indicator {@code delay}, for the health API of Spring Boot 3 or 4. */
@AutoConfiguration(after = DelayInspectionAutoConfiguration.class)
@ConditionalOnBean(WheelDiagnostics.class)
@ConditionalOnMissingBean(name = {"delayHealthIndicator", "delayHealthContributor"})
@ConditionalOnExpression("${management.health.delay.enabled:${management.health.defaults.enabled:true}}")
public class DelayHealthAutoConfiguration {

    private static final String BOOT_3 = "org.springframework.boot.actuate.health.HealthIndicator";
    private static final String BOOT_4 = "org.springframework.boot.health.contributor.HealthIndicator";

    @Bean
    @ConditionalOnClass(name = BOOT_3)
    static HealthIndicatorFactory delayHealthIndicator(ObjectProvider<WheelDiagnostics> diagnostics) {
        return new HealthIndicatorFactory(BOOT_3, diagnostics::getObject);
    }

    @Bean
    @ConditionalOnClass(name = BOOT_4)
    static HealthIndicatorFactory delayHealthContributor(ObjectProvider<WheelDiagnostics> diagnostics) {
        return new HealthIndicatorFactory(BOOT_4, diagnostics::getObject);
    }
}
