package io.delaywheel.spring.internal.aot;

import io.delaywheel.BulkOperations;
import io.delaywheel.Inspection;
import io.delaywheel.Operations;
import io.delaywheel.Scheduler;
import io.delaywheel.SeriesOperations;
import io.delaywheel.spi.Adopter;
import io.delaywheel.spring.internal.endpoint.HealthIndicatorFactory;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;
import org.apache.pulsar.client.api.ProducerBuilder;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeReference;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.util.ClassUtils;

/** The resources, proxies and reflection of the library itself. */
final class LibraryHints implements RuntimeHintsRegistrar {

    private static final List<String> RESOURCES = List.of(
            "io/delaywheel/migrations/*/*.sql",
            "io/delaywheel/additions/*/*.sql",
            "io/delaywheel/spring/internal/endpoint/dashboard/*",
            "META-INF/io/delaywheel/camel/*.json",
            "META-INF/services/org/apache/camel/*/delay*",
            "META-INF/services/org/apache/camel/*/compacted*");

    private static final List<Class<?>> PROXIED = List.of(
            Scheduler.class,
            Operations.class,
            SeriesOperations.class,
            BulkOperations.class,
            Inspection.class,
            Adopter.class,
            Connection.class,
            Statement.class,
            ProducerBuilder.class);

    /** Camel, Pulsar's client and expressions make or read these by name. */
    private static final List<String> NAMED = List.of(
            "io.delaywheel.camel.DelayComponent",
            "io.delaywheel.camel.DelayComponentConfigurer",
            "io.delaywheel.camel.DelayEndpointConfigurer",
            "io.delaywheel.camel.DelayEndpointUriFactory",
            "io.delaywheel.camel.CompactedComponent",
            "io.delaywheel.camel.CompactedComponentConfigurer",
            "io.delaywheel.camel.CompactedEndpointConfigurer",
            "io.delaywheel.camel.CompactedEndpointUriFactory",
            "io.delaywheel.camel.internal.tls.ContextSslFactory",
            "io.delaywheel.spring.internal.annotation.MethodCall$Root");

    /** We call these by reflection, where the application has them. */
    private static final List<String> OPTIONAL = List.of(
            "kotlin.time.Duration",
            "org.springframework.boot.actuate.health.Health",
            "org.springframework.boot.actuate.health.Health$Builder",
            "org.springframework.boot.health.contributor.Health",
            "org.springframework.boot.health.contributor.Health$Builder",
            "org.springframework.pulsar.core.DefaultSchemaResolver",
            "org.springframework.pulsar.core.DefaultTopicResolver",
            "org.springframework.pulsar.core.PulsarTopicBuilder",
            "org.springframework.pulsar.core.Resolved");

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        RESOURCES.forEach(hints.resources()::registerPattern);
        for (Class<?> type : PROXIED) {
            hints.proxies().registerJdkProxy(type);
            hints.reflection().registerType(type, MemberCategory.INVOKE_PUBLIC_METHODS);
        }
        Stream.of(HealthIndicatorFactory.BOOT_3, HealthIndicatorFactory.BOOT_4)
                .filter(name -> ClassUtils.isPresent(name, loader))
                .forEach(name -> hints.proxies().registerJdkProxy(TypeReference.of(name)));
        NAMED.forEach(name -> hints.reflection()
                .registerType(
                        TypeReference.of(name),
                        MemberCategory.INVOKE_PUBLIC_CONSTRUCTORS,
                        MemberCategory.INVOKE_PUBLIC_METHODS));
        OPTIONAL.forEach(
                name -> hints.reflection().registerTypeIfPresent(loader, name, MemberCategory.INVOKE_PUBLIC_METHODS));
        hints.reflection().registerType(AbstractRoutingDataSource.class, MemberCategory.INVOKE_DECLARED_METHODS);
    }
}
