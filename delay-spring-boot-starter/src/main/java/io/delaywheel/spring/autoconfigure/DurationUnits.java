package io.delaywheel.spring.autoconfigure;

import java.time.Duration;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;

/** Refuses a bare number as a duration of ours, which Boot would take for milliseconds. */
final class DurationUnits extends AbstractBindHandler {

    DurationUnits(BindHandler parent) {
        super(parent);
    }

    @Override
    public Object onSuccess(ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object result) {
        ConfigurationProperty property = context.getConfigurationProperty();
        if (result instanceof Duration && property != null && DelayProperties.PREFIX.isAncestorOf(name)) {
            String text = property.getValue().toString().strip();
            if (text.matches("[+-]?\\d+")) {
                throw new IllegalArgumentException(
                        name + " has no unit. Write " + text + "ms or " + text + "s, for example.");
            }
        }
        return super.onSuccess(name, target, context, result);
    }
}
