package io.delaywheel.spring;

import static org.assertj.core.api.Assertions.catchThrowable;

import io.delaywheel.test.broker.LocalBroker;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** A whole Boot application, on an in-memory database of its own. */
public final class TestApp {

    private final List<Class<?>> sources = new ArrayList<>();
    private final Map<String, Object> settings = new LinkedHashMap<>();
    private final SpringApplicationBuilder builder = new SpringApplicationBuilder().web(WebApplicationType.NONE);

    @EnableAutoConfiguration
    static class Defaults {}

    private TestApp(Class<?>... beans) {
        sources.addAll(List.of(beans));
        sources.add(Defaults.class);
        set("spring.main.banner-mode", "off").set("logging.level.root", "warn");
    }

    /** An application that says nothing about a broker. */
    public static TestApp of(Class<?>... beans) {
        return new TestApp(beans);
    }

    public static TestApp schedulingOnly(Class<?>... beans) {
        return of(beans).set("delay.role", "schedule-only");
    }

    public static TestApp delivering(Class<?>... beans) {
        return of(beans).set("delay.pulsar.service-url", LocalBroker.shared().serviceUrl());
    }

    public TestApp set(String name, Object value) {
        settings.put(name, value);
        return this;
    }

    public SpringApplicationBuilder builder() {
        return builder;
    }

    public ConfigurableApplicationContext start() {
        return builder.sources(sources.toArray(Class<?>[]::new))
                .registerShutdownHook(false)
                .run(settings.entrySet().stream().map(setting -> "--" + setting).toArray(String[]::new));
    }

    /** What the start throws, or null. */
    public Throwable failure() {
        return catchThrowable(() -> start().close());
    }
}
