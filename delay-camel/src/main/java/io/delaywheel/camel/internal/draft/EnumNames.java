package io.delaywheel.camel.internal.draft;

import io.delaywheel.internal.Text;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads an enum's constant from its name, in either case. */
public final class EnumNames {

    private EnumNames() {}

    /** An unknown name throws an {@link IllegalArgumentException} that lists the known ones. */
    public static <E extends Enum<E>> E parse(Class<E> type, @Nullable Object name) {
        return Arrays.stream(type.getEnumConstants())
                .filter(constant -> name != null && constant.name().equalsIgnoreCase(name.toString()))
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException(Text.quote(name) + " is no " + type.getSimpleName()
                        + ". Give one of " + Arrays.toString(type.getEnumConstants()) + "."));
    }
}
