package io.delaywheel.boot4;

import java.util.HashMap;
import java.util.Map;
import org.apache.camel.CamelContext;
import org.apache.camel.component.pulsar.PulsarComponent;
import org.apache.camel.component.pulsar.springboot.PulsarComponentConfiguration;
import org.apache.camel.spi.ComponentCustomizer;
import org.apache.camel.spring.boot.util.CamelPropertiesHelper;
import org.apache.camel.support.PluginHelper;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;

/**
 * Binds {@code camel.component.pulsar.*} as Camel's Pulsar starter does, less that starter's own two switches. Before 4.22
 * it hands those to the component too, and Camel 4.22 warns of that at every start.
 */
record PulsarComponentBinding(BeanFactory beans) implements BeanPostProcessor {

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        return name.equals("configurePulsarComponent") && bean instanceof ComponentCustomizer original
                ? ComponentCustomizer.builder(PulsarComponent.class)
                        .withOrder(original.getOrder())
                        .withCondition(original::isEnabled)
                        .build(this::bind)
                : bean;
    }

    private void bind(PulsarComponent component) {
        CamelContext camel = beans.getBean(CamelContext.class);
        Map<String, Object> options = new HashMap<>();
        PluginHelper.getBeanIntrospection(camel)
                .getProperties(beans.getBean(PulsarComponentConfiguration.class), options, null, false);
        options.remove("enabled");
        options.remove("customizer");
        CamelPropertiesHelper.setCamelProperties(camel, component, options, false);
    }
}
