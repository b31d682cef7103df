package io.delaywheel.spring.actuate;

import io.delaywheel.BulkOperations;
import io.delaywheel.Checkpoints;
import io.delaywheel.Inspection;
import io.delaywheel.Operations;
import io.delaywheel.Scheduler;
import io.delaywheel.SeriesOperations;
import io.delaywheel.camel.DestinationResolver;
import io.delaywheel.engine.Engine;
import io.delaywheel.spring.internal.endpoint.BulkFields;
import io.delaywheel.spring.internal.endpoint.BulkRequests;
import io.delaywheel.spring.internal.endpoint.CheckpointRequests;
import io.delaywheel.spring.internal.endpoint.DelayEndpointProperties;
import io.delaywheel.spring.internal.endpoint.EndpointWrites;
import io.delaywheel.spring.internal.endpoint.MessageViews;
import io.delaywheel.spring.internal.endpoint.ReactiveWriteGuard;
import io.delaywheel.spring.internal.endpoint.SeriesRequests;
import io.delaywheel.spring.internal.endpoint.TenantViews;
import io.delaywheel.spring.internal.endpoint.WheelEndpoint;
import io.delaywheel.spring.internal.endpoint.WheelViews;
import io.delaywheel.spring.internal.endpoint.WriteGuard;
import io.delaywheel.spring.internal.health.WheelDiagnostics;
import io.delaywheel.spring.internal.health.WheelReadings;
import io.delaywheel.spring.internal.metrics.RecentLateness;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.EndpointAccessResolver;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

/** The endpoint {@code delay} and its dashboard, where actuator exposes it. */
@AutoConfiguration(after = DelayInspectionAutoConfiguration.class)
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ConditionalOnBean(WheelDiagnostics.class)
@ConditionalOnAvailableEndpoint(endpoint = WheelEndpoint.class)
@EnableConfigurationProperties(DelayEndpointProperties.class)
public class DelayEndpointAutoConfiguration {

    @Bean
    @ConditionalOnClass(name = "io.micrometer.core.instrument.MeterRegistry")
    RecentLateness delayRecentLateness() {
        return new RecentLateness(() -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime()));
    }

    @Bean
    WheelViews delaySummary(
            Inspection inspection, WheelDiagnostics diagnostics, ObjectProvider<RecentLateness> lateness) {
        return new WheelViews(inspection, diagnostics, lateness.getIfAvailable());
    }

    /** A setting for all endpoints, or the old {@code enabled=true}, is not taken for leave to cancel messages. */
    @Bean
    WriteGuard delayWriteGuard(EndpointAccessResolver access, Environment environment) {
        return new WriteGuard(environment.containsProperty("management.endpoint.delay.access")
                && access.accessFor(EndpointId.of(WheelEndpoint.ID), Access.READ_ONLY) == Access.UNRESTRICTED);
    }

    @Bean
    BulkFields delayBulkFields() {
        return new BulkFields();
    }

    @Bean
    @ConditionalOnMissingBean
    WheelEndpoint delayEndpoint(
            WheelViews summary,
            WriteGuard guard,
            Inspection inspection,
            Scheduler scheduler,
            Operations operations,
            SeriesOperations series,
            BulkOperations bulk,
            Checkpoints checkpoints,
            Engine engine,
            WheelReadings readings,
            DestinationResolver destinations,
            DelayEndpointProperties properties) {
        return new WheelEndpoint(
                summary,
                new MessageViews(inspection, scheduler, operations),
                new EndpointWrites(scheduler, operations),
                new SeriesRequests(series, scheduler),
                new BulkRequests(bulk),
                new CheckpointRequests(checkpoints),
                new TenantViews(engine, readings),
                guard,
                destinations,
                properties);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    static class OnWebFlux {

        @Bean
        ReactiveWriteGuard delayReactiveWriteGuard(ObjectProvider<PathMappedEndpoints> endpoints) {
            return new ReactiveWriteGuard(() -> endpoints.stream()
                    .map(all -> all.getPath(EndpointId.of(WheelEndpoint.ID)))
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElse(null));
        }
    }
}
