package io.delaywheel.internal;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Reads {@code kotlin.time.Duration}, which Java sees as a box or as a {@code long} that is no count of any unit.
 *
 * <p>Internal: it is public for the other modules, and may change.
 */
public final class KotlinDurations {
    public static final String TYPE = "kotlin.time.Duration";

    private KotlinDurations() {}

    /** A boxed one as a {@link Duration}. Any other value stands for itself. */
    public static @Nullable Object toJava(@Nullable Object value) {
        if (value == null || !value.getClass().getName().equals(TYPE)) {
            return value;
        }
        Class<?> type = value.getClass();
        return toJava(type, (Long)
                requireNonNull(ReflectionUtils.invokeMethod(ClassUtils.getMethod(type, "unbox-impl"), value)));
    }

    /** Reads an unboxed one through Kotlin's class, whose methods have names that Java cannot write. */
    public static Duration toJava(Class<?> type, long unboxed) {
        Object text =
                ReflectionUtils.invokeMethod(ClassUtils.getMethod(type, "toIsoString-impl", long.class), null, unboxed);
        return Duration.parse((String) requireNonNull(text));
    }
}
