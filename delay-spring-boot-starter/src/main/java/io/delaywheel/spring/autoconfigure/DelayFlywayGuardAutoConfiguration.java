package io.delaywheel.spring.autoconfigure;

import io.delaywheel.spring.internal.host.FlywayGuard;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Import;

/**
 * Keeps Boot's own Flyway off in an application that does not use Flyway. Our dependency on it would switch that on,
 * even with {@code delay.enabled=false}, and so fail on existing tables and change the default of {@code ddl-auto}.
 */
@AutoConfiguration(
        beforeName = {
            "org.springframework.boot.autoconfigure.flyway.FlywayAutoConfiguration",
            "org.springframework.boot.flyway.autoconfigure.FlywayAutoConfiguration"
        })
@Import(FlywayGuard.class)
public class DelayFlywayGuardAutoConfiguration {}
