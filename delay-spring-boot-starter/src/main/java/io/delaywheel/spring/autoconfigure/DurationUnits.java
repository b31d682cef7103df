package io.delaywheel.spring.autoconfigure;

import java.time.Duration;
import java.util.Objects;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;

/** Refuses a bare number as a duration of ours, which Boot would take for milliseconds. */
final class DurationUnits extends AbstractBindHandler {

    /** Whether the class being bound is this library's. The application may keep settings under the same prefix. */
    private boolean ours;

    DurationUnits(BindHandler parent) {
        super(parent);
    }

    @Override
    public <T> Bindable<T> onStart(ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
        if (context.getDepth() == 0) {
            ours = Objects.equals(
                    target.getType().toClass().getProtectionDomain().getCodeSource(),
                    getClass().getProtectionDomain().getCodeSource());
        }
        return super.onStart(name, target, context);
    }

    @Override
    public Object onSuccess(ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object result) {
        if (ours && result instanceof Duration) {
            String text = context.getBinder()
                    .bind(name, Bindable.of(String.class))
                    .orElse("")
                    .strip();
            if (text.matches("[+-]?\\d+")) {
                throw new IllegalArgumentException(
                        name + " has no unit. Write " + text + "ms or " + text + "s, for example.");
            }
        }
        return super.onSuccess(name, target, context, result);
    }
}
