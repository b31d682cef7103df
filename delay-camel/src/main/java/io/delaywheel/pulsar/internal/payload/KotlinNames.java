package io.delaywheel.pulsar.internal.payload;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ResolvableType;
import org.springframework.util.StringUtils;

/**
 * Guards Kotlin properties whose type is a value class. Kotlin names the getter of such an {@code id} as in {@code
 * getId-x7Kq2mA}, and a mapper that knows no Kotlin writes that name, which no consumer reads back.
 */
public final class KotlinNames {

    /** The wrong names that a class and the Kotlin classes in it could be written with. */
    private static final ClassValue<Set<String>> MANGLED = new ClassValue<>() {
        @Override
        protected Set<String> computeValue(Class<?> type) {
            Set<String> names = new HashSet<>();
            collect(ResolvableType.forClass(type), new HashSet<>(), names);
            return names;
        }
    };

    private KotlinNames() {}

    /** The first property that this JSON of a class has under its getter's name. */
    public static Optional<String> mangledIn(byte[] json, Class<?> type) {
        return MANGLED.get(type).stream()
                .filter(name -> new String(json, UTF_8).contains('"' + name + "\":"))
                .map(name -> name.substring(0, name.indexOf('-')))
                .findFirst();
    }

    private static void collect(ResolvableType type, Set<String> visited, Set<String> names) {
        if (!visited.add(type.toString())) {
            return;
        }
        for (ResolvableType held : type.getGenerics()) {
            collect(held, visited, names);
        }
        if (KotlinDetector.isKotlinType(type.toClass())) {
            for (Method method : type.toClass().getMethods()) {
                if (method.getName().startsWith("get")
                        && method.getParameterCount() == 0
                        && !Modifier.isStatic(method.getModifiers())) {
                    if (method.getName().contains("-")) {
                        names.add(StringUtils.uncapitalize(method.getName().substring("get".length())));
                    }
                    collect(ResolvableType.forMethodReturnType(method), visited, names);
                }
            }
        }
    }
}
