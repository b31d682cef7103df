package io.delaywheel.spring.internal.settings;

import io.delaywheel.internal.Times;
import java.time.Duration;
import java.util.Objects;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;

/**
 * Gives the durations among our settings the grammar of {@link Times}, which includes Boot's. A bare number is refused,
 * where Boot would take it for milliseconds.
 */
public final class DurationUnits extends AbstractBindHandler {

    /** Whether the class being bound is this library's. The application may keep settings under the same prefix. */
    private boolean ours;

    public DurationUnits(BindHandler parent) {
        super(parent);
    }

    @Override
    public <T> Bindable<T> onStart(ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
        if (context.getDepth() == 0) {
            ours = isOurs(target.getType().toClass());
        }
        return super.onStart(name, target, context);
    }

    /** The jar alone does not tell, since an application may be merged into one with its libraries. */
    private static boolean isOurs(Class<?> type) {
        return type.getName().startsWith("io.delaywheel.")
                && Objects.equals(
                        type.getProtectionDomain().getCodeSource(),
                        DurationUnits.class.getProtectionDomain().getCodeSource());
    }

    @Override
    public Object onSuccess(ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object result) {
        if (ours && result instanceof Duration) {
            requireUnit(name, text(name, context));
        }
        return super.onSuccess(name, target, context, result);
    }

    /** Boot has had the first try, so whatever it reads keeps its meaning. */
    @Override
    public Object onFailure(ConfigurationPropertyName name, Bindable<?> target, BindContext context, Exception error)
            throws Exception {
        if (!ours || target.getType().toClass() != Duration.class) {
            return super.onFailure(name, target, context, error);
        }
        String text = text(name, context);
        requireUnit(name, text);
        return super.onSuccess(name, target, context, Times.duration(text));
    }

    private static String text(ConfigurationPropertyName name, BindContext context) {
        return context.getBinder()
                .bind(name, Bindable.of(String.class))
                .orElse("")
                .strip();
    }

    private static void requireUnit(ConfigurationPropertyName name, String text) {
        if (text.matches("[+-]?\\d+")) {
            throw new IllegalArgumentException(
                    name + " has no unit. Write " + text + "ms or " + text + "s, for example.");
        }
    }
}
