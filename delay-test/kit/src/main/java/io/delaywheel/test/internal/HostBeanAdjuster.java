package io.delaywheel.test.internal;

import java.time.Clock;
import java.util.List;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.util.ClassUtils;

/** Fits the application's own beans to a test with a stepped clock and no broker. */
final class HostBeanAdjuster implements BeanPostProcessor {

    /** What would start consuming. By name, because the libraries are optional. */
    private static final List<String> CONSUMERS = List.of(
            "org.springframework.pulsar.config.AbstractPulsarListenerContainerFactory",
            "org.springframework.pulsar.config.AbstractPulsarReaderContainerFactory",
            "io.delaywheel.spring.integration.CompactedMessageProducer");

    private final SteppedClock stepped;

    HostBeanAdjuster(SteppedClock stepped) {
        this.stepped = stepped;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof Clock clock && Clock.system(clock.getZone()).equals(clock)) {
            return stepped.withZone(clock.getZone());
        }
        if (consumes(bean)) {
            PropertyAccessorFactory.forBeanPropertyAccess(bean).setPropertyValue("autoStartup", false);
        }
        return bean;
    }

    private static boolean consumes(Object bean) {
        for (Class<?> type = ClassUtils.getUserClass(bean); type != null; type = type.getSuperclass()) {
            if (CONSUMERS.contains(type.getName())) {
                return true;
            }
        }
        return false;
    }
}
