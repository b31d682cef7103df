package io.delaywheel.spring.internal.host;

import java.io.IOException;
import java.lang.annotation.Annotation;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import javax.sql.DataSource;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.ConfigurationPropertyState;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.io.ResourceLoader;
import org.springframework.core.io.support.ResourcePatternUtils;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.util.ClassUtils;

/**
 * Sets {@code spring.flyway.enabled=false} unless the application has Flyway scripts, beans or settings. As a registrar
 * it runs when the application's beans are defined, and before the conditions of Boot's Flyway are finally evaluated.
 */
public final class FlywayGuard implements ImportBeanDefinitionRegistrar {

    private static final List<String> BOOT_PACKAGES =
            List.of("org.springframework.boot.autoconfigure.flyway.", "org.springframework.boot.flyway.autoconfigure.");
    private static final List<String> BOOT_TYPES = List.of(
            "FlywayConfigurationCustomizer",
            "FlywayMigrationStrategy",
            "FlywayMigrationInitializer",
            "FlywayDataSource");
    private static final List<String> FLYWAY_TYPES = List.of(
            "org.flywaydb.core.Flyway",
            "org.flywaydb.core.api.callback.Callback",
            "org.flywaydb.core.api.migration.JavaMigration");

    private final Environment environment;
    private final ResourceLoader resources;
    private final BeanFactory beans;

    FlywayGuard(Environment environment, ResourceLoader resources, BeanFactory beans) {
        this.environment = environment;
        this.resources = resources;
        this.beans = beans;
    }

    @Override
    public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
        if (environment instanceof ConfigurableEnvironment settings && !hasSettings() && !hasScripts() && !hasBeans()) {
            settings.getPropertySources()
                    .addLast(new MapPropertySource("delayFlywayGuard", Map.of("spring.flyway.enabled", "false")));
        }
    }

    private boolean hasSettings() {
        ConfigurationPropertyName prefix = ConfigurationPropertyName.of("spring.flyway");
        return StreamSupport.stream(
                        ConfigurationPropertySources.get(environment).spliterator(), false)
                .anyMatch(source -> source.containsDescendantOf(prefix) == ConfigurationPropertyState.PRESENT);
    }

    private boolean hasScripts() {
        try {
            return ResourcePatternUtils.getResourcePatternResolver(resources)
                            .getResources("classpath*:db/migration/**/*.*")
                            .length
                    > 0;
        } catch (IOException e) {
            return true; // when in doubt, the application's migrations must run
        }
    }

    private boolean hasBeans() {
        ClassLoader loader = resources.getClassLoader();
        Stream<String> boot =
                BOOT_PACKAGES.stream().flatMap(prefix -> BOOT_TYPES.stream().map(prefix::concat));
        return Stream.concat(FLYWAY_TYPES.stream(), boot)
                .filter(name -> ClassUtils.isPresent(name, loader))
                .anyMatch(name -> hasBean(ClassUtils.resolveClassName(name, loader)));
    }

    private boolean hasBean(Class<?> type) {
        ListableBeanFactory all = (ListableBeanFactory) beans;
        if (type.isAnnotation()) {
            return Arrays.stream(all.getBeanNamesForType(DataSource.class, true, false))
                    .anyMatch(name -> all.findAnnotationOnBean(name, type.asSubclass(Annotation.class), false) != null);
        }
        return all.getBeanNamesForType(type, true, false).length > 0;
    }
}
