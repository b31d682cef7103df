package io.delaywheel.boot4;

import org.springframework.boot.SpringBootVersion;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;

/** Stops a Spring Boot 3 application that has this starter, before its Camel fails for a missing class. Boot calls it. */
public final class Boot4Check implements ApplicationContextInitializer<ConfigurableApplicationContext> {

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        String boot = SpringBootVersion.getVersion();
        if (boot.startsWith("3.")) {
            throw new IllegalStateException("delay-spring-boot4-starter is for Spring Boot 4, and this is " + boot
                    + ". Depend on delay-spring-boot-starter in its place.");
        }
    }
}
