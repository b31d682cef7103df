package io.delaywheel.spring.actuate;

import io.delaywheel.Inspection;
import io.delaywheel.Operations;
import io.delaywheel.Scheduler;
import io.delaywheel.camel.DestinationResolver;
import java.util.concurrent.TimeUnit;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.EndpointAccessResolver;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** The endpoint {@code delay} and its dashboard, where actuator exposes it. */
@AutoConfiguration(after = DelayInspectionAutoConfiguration.class)
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ConditionalOnBean(Examiner.class)
@ConditionalOnAvailableEndpoint(endpoint = WheelEndpoint.class)
@EnableConfigurationProperties(DelayEndpointProperties.class)
public class DelayEndpointAutoConfiguration {

    @Bean
    RecentLateness delayRecentLateness() {
        return new RecentLateness(() -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime()));
    }

    @Bean
    Summary delaySummary(Inspection inspection, Examiner examiner, RecentLateness lateness) {
        return new Summary(inspection, examiner, lateness);
    }

    /** A setting for all endpoints, or the old {@code enabled=true}, is not taken for leave to cancel messages. */
    @Bean
    WriteGuard delayWriteGuard(EndpointAccessResolver access, Environment environment) {
        return new WriteGuard(environment.containsProperty("management.endpoint.delay.access")
                && access.accessFor(EndpointId.of(WheelEndpoint.ID), Access.READ_ONLY) == Access.UNRESTRICTED);
    }

    @Bean
    @ConditionalOnMissingBean
    WheelEndpoint delayEndpoint(
            Summary summary,
            WriteGuard guard,
            Inspection inspection,
            Scheduler scheduler,
            Operations operations,
            DestinationResolver destinations,
            DelayEndpointProperties properties) {
        return new WheelEndpoint(
                summary,
                new MessageViews(inspection, scheduler, operations),
                new Actions(scheduler, operations),
                guard,
                destinations,
                properties);
    }
}
