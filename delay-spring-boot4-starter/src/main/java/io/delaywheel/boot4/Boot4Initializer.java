package io.delaywheel.boot4;

import org.springframework.boot.SpringBootVersion;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;

/** Refuses Spring Boot 3, and fits Camel's Pulsar starter to the newer Camel. Spring Boot calls it. */
public final class Boot4Initializer implements ApplicationContextInitializer<ConfigurableApplicationContext> {

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        String boot = SpringBootVersion.getVersion();
        if (boot.startsWith("3.")) {
            throw new IllegalStateException("delay-spring-boot4-starter is for Spring Boot 4, and this is " + boot
                    + ". Depend on delay-spring-boot-starter in its place.");
        }
        context.getBeanFactory().addBeanPostProcessor(new PulsarComponentBinding(context.getBeanFactory()));
    }
}
