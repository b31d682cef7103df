package io.delaywheel.spring.actuate;

import io.delaywheel.Inspection;
import io.delaywheel.engine.Engine;
import io.delaywheel.pulsar.intake.Intake;
import io.delaywheel.pulsar.internal.schema.SchemaCheck;
import io.delaywheel.spring.autoconfigure.DelayTemplateAutoConfiguration;
import io.delaywheel.spring.internal.health.DelayHealthProperties;
import io.delaywheel.spring.internal.health.DownDestinations;
import io.delaywheel.spring.internal.health.WheelDiagnostics;
import io.delaywheel.spring.internal.health.WheelReadings;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;

/** The {@link Inspection} of the wheel, and the view of its troubles that meters, health and the endpoint share. */
@AutoConfiguration(after = DelayTemplateAutoConfiguration.class)
@ConditionalOnBean(Engine.class)
@EnableConfigurationProperties(DelayHealthProperties.class)
public class DelayInspectionAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean
    Inspection delayInspection(Engine engine) {
        return engine.inspection();
    }

    @Bean
    DownDestinations delayDownDestinations() {
        return new DownDestinations();
    }

    @Bean
    WheelDiagnostics delayExaminer(
            Inspection inspection,
            DownDestinations down,
            ObjectProvider<Intake> intake,
            ObjectProvider<SchemaCheck> schemas,
            Engine engine,
            DelayHealthProperties properties) {
        return new WheelDiagnostics(
                inspection,
                down,
                () -> intake.stream().flatMap(one -> one.statuses().stream()).toList(),
                () -> schemas.stream()
                        .flatMap(check -> check.refusals().stream())
                        .toList(),
                engine,
                properties.stalledAfter());
    }

    @Bean
    WheelReadings delayWheelReadings(Engine engine, WheelDiagnostics diagnostics) {
        return new WheelReadings(engine, diagnostics);
    }
}
