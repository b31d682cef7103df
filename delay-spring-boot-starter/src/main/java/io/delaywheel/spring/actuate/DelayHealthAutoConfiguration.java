package io.delaywheel.spring.actuate;

import io.delaywheel.spring.internal.endpoint.HealthIndicatorFactory;
import io.delaywheel.spring.internal.endpoint.HealthReport;
import io.delaywheel.spring.internal.health.WheelDiagnostics;
import io.delaywheel.spring.internal.health.WheelReadings;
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

    @Bean
    @ConditionalOnClass(name = HealthIndicatorFactory.BOOT_3)
    static HealthIndicatorFactory delayHealthIndicator(
            ObjectProvider<WheelDiagnostics> diagnostics, ObjectProvider<WheelReadings> readings) {
        return new HealthIndicatorFactory(
                HealthIndicatorFactory.BOOT_3, () -> HealthReport.of(diagnostics.getObject(), readings.getObject()));
    }

    @Bean
    @ConditionalOnClass(name = HealthIndicatorFactory.BOOT_4)
    static HealthIndicatorFactory delayHealthContributor(
            ObjectProvider<WheelDiagnostics> diagnostics, ObjectProvider<WheelReadings> readings) {
        return new HealthIndicatorFactory(
                HealthIndicatorFactory.BOOT_4, () -> HealthReport.of(diagnostics.getObject(), readings.getObject()));
    }
}
