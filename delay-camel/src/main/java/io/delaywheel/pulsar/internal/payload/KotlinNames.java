package io.delaywheel.pulsar.internal.payload;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ResolvableType;
import org.springframework.util.StringUtils;

/**
 * Guards Kotlin properties whose type is a value class. Kotlin names the getter of such an {@code id} as in {@code
 * getId-x7Kq2mA}, and a mapper that knows no Kotlin writes that name, which is not the one in the schema.
 */
public final class KotlinNames {
    private static final Logger log = LoggerFactory.getLogger("io.delaywheel.pulsar.payload.PayloadEncoder");

    /** The wrong names that a class and the Kotlin classes in it could be written with. */
    private static final ClassValue<Set<String>> MANGLED = new ClassValue<>() {
        @Override
        protected Set<String> computeValue(Class<?> type) {
            Set<String> names = ConcurrentHashMap.newKeySet();
            collect(ResolvableType.forClass(type), new HashSet<>(), names);
            return names;
        }
    };

    private KotlinNames() {}

    /** Warns once for a class whose JSON has a property under its getter's name. Some consumers bear that, so it is not refused. */
    public static void warnOfMangled(byte[] json, Class<?> type) {
        Set<String> names = MANGLED.get(type);
        if (names.isEmpty()) {
            return;
        }
        String text = new String(json, UTF_8);
        names.stream()
                .filter(name -> text.contains('"' + name + "\":"))
                .findFirst()
                .ifPresent(name -> {
                    names.clear();
                    log.warn(
                            "A property of a Kotlin value class in {} is sent under the name {}, which most consumers will not find. Declare a PayloadEncoder bean with a mapper that has jackson-module-kotlin.",
                            type.getTypeName(),
                            name);
                });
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
