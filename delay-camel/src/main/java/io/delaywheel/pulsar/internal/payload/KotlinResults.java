package io.delaywheel.pulsar.internal.payload;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/**
 * Reads Kotlin's {@code Result}. A function that returns one gives Java the bare value of a success, or a {@code
 * Result.Failure}. Where the type is generic or nullable, either comes in a box.
 */
public final class KotlinResults {

    static final String BOX = "kotlin.Result";
    static final String FAILURE = "kotlin.Result$Failure";

    private KotlinResults() {}

    /** What the box of a result holds. Any other value stands for itself. */
    public static @Nullable Object unbox(@Nullable Object value) {
        if (value == null || !value.getClass().getName().equals(BOX)) {
            return value;
        }
        Field content = requireNonNull(ReflectionUtils.findField(value.getClass(), "value"));
        ReflectionUtils.makeAccessible(content);
        return ReflectionUtils.getField(content, value);
    }

    /** Whether a value is a failed result, boxed or not. */
    public static boolean isFailure(@Nullable Object value) {
        Object content = unbox(value);
        return content != null && content.getClass().getName().equals(FAILURE);
    }
}
