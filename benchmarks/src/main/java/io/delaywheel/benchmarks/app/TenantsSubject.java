package io.delaywheel.benchmarks.app;

import io.delaywheel.Tenant;
import io.delaywheel.Tenants;
import io.delaywheel.benchmarks.rig.Job;
import io.delaywheel.benchmarks.rig.TenantRouting;
import io.delaywheel.engine.Engine;
import io.delaywheel.engine.Wheel;
import java.lang.management.ManagementFactory;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Delaywheel's application with a wheel for each tenant. A message's number picks its tenant. */
public final class TenantsSubject implements Subject {
    /** A setting that gives so many tenants a schema each in the application's database. */
    public static final String SCHEMAS = "host.schemas=";

    /** A setting with JDBC URLs, separated by commas, which become the targets of a routing data source. */
    public static final String DATABASES = "host.databases=";

    private final DelaywheelSubject application;
    private final int tenants;

    TenantsSubject(String broker, String database, List<String> settings) {
        this.application = new DelaywheelSubject(broker, database, settings, Host.class);
        List<Wheel> wheels = application.bean(Engine.class).wheels();
        // A call waits for its wheel to open.
        wheels.forEach(wheel -> wheel.scheduler().find("any"));
        this.tenants = wheels.size();
    }

    static boolean isWanted(List<String> settings) {
        return settings.stream().anyMatch(setting -> setting.startsWith(SCHEMAS) || setting.startsWith(DATABASES));
    }

    @Override
    public void schedule(Probe probe) {
        as(probe.number() % tenants, () -> application.schedule(probe));
    }

    @Override
    public void scheduleAll(List<Probe> probes) {
        probes.stream()
                .collect(Collectors.groupingBy(probe -> probe.number() % tenants))
                .forEach((tenant, own) -> as(tenant, () -> application.scheduleAll(own)));
    }

    @Override
    public void hold(String topic, boolean held) {
        IntStream.range(0, tenants).forEach(tenant -> as(tenant, () -> application.hold(topic, held)));
    }

    private static void as(int tenant, Runnable work) {
        TenantRouting.as(tenant, () -> {
            work.run();
            return true;
        });
    }

    @Override
    public void close() {
        application.close();
    }

    /** Answers with the number of the application's live threads. */
    public record CountThreads() implements Job<Subject, Integer> {
        @Override
        public Integer run(Subject subject) {
            return ManagementFactory.getThreadMXBean().getThreadCount();
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class Host {
        @Bean
        @ConditionalOnProperty("host.schemas")
        Tenants tenants(DataSource pool, @Value("${host.schemas}") int count) {
            return new Tenants() {
                @Override
                public Collection<Tenant> all() {
                    return IntStream.range(0, count)
                            .mapToObj(number -> new Tenant(Integer.toString(number), pool, "tenant_" + number))
                            .toList();
                }

                @Override
                public @Nullable String current() {
                    return Objects.toString(TenantRouting.current(), null);
                }
            };
        }

        @Bean
        @ConditionalOnProperty("host.databases")
        DataSource routing(@Value("${host.databases}") String[] urls) {
            return new TenantRouting(Stream.of(urls)
                    .map(url -> DataSourceBuilder.create().url(url).build())
                    .toList());
        }
    }
}
