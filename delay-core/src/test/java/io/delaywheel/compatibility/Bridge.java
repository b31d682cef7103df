package io.delaywheel.compatibility;

import io.delaywheel.DelayId;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.lang.reflect.RecordComponent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Carries calls and values between two class loaders that each have a Delaywheel, so that a test drives the release with
 * the checkout's types. A record crosses with the components that both sides have, and an interface as a proxy.
 * Exceptions stay as they are.
 */
final class Bridge {
    private Bridge() {}

    /** Shows an object as an interface of the same methods. */
    static <T> T view(Class<T> type, Object target) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, args) -> {
            ClassLoader theirs = target.getClass().getClassLoader();
            Class<?>[] parameters = Stream.of(method.getParameterTypes())
                    .map(parameter -> twin(parameter, theirs))
                    .toArray(Class<?>[]::new);
            Method same = ReflectionUtils.findMethod(target.getClass(), method.getName(), parameters);
            if (same == null) {
                throw new UnsupportedOperationException("The other version has no " + method);
            }
            return carry(call(target, same, args == null ? new Object[0] : args), type.getClassLoader());
        }));
    }

    /** Calls the one method of a name that takes one argument. The result stays on the target's side. */
    static Object call(Object target, String method, Object argument) {
        Method[] found = ReflectionUtils.getUniqueDeclaredMethods(
                target.getClass(),
                candidate -> candidate.getName().equals(method) && candidate.getParameterCount() == 1);
        return call(target, found[0], new Object[] {argument});
    }

    private static Object call(Object target, Method method, Object[] arguments) {
        ClassLoader theirs = target.getClass().getClassLoader();
        ReflectionUtils.makeAccessible(method);
        return ReflectionUtils.invokeMethod(
                method,
                target,
                Stream.of(arguments).map(argument -> carry(argument, theirs)).toArray());
    }

    static Class<?> twin(Class<?> type, ClassLoader loader) {
        return ReleaseLoader.isOurs(type.getName()) ? ClassUtils.resolveClassName(type.getName(), loader) : type;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the caller on the other side gets it as a future
    private static Object carry(Object value, ClassLoader to) {
        if (value instanceof List<?> list) {
            return list.stream().map(element -> carry(element, to)).toList();
        }
        if (value instanceof Map<?, ?> map) {
            Map<Object, Object> carried = new LinkedHashMap<>();
            map.forEach((key, element) -> carried.put(carry(key, to), carry(element, to)));
            return carried;
        }
        if (value instanceof Optional<?> optional) {
            return optional.map(content -> carry(content, to));
        }
        if (value instanceof CompletableFuture<?> future) {
            return future.thenApply(result -> carry(result, to));
        }
        if (value == null
                || value.getClass().getClassLoader() == to
                || !ReleaseLoader.isOurs(value.getClass().getName())) {
            return value;
        }
        try {
            return carryOurs(value, to);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("The other version cannot take " + value, e);
        }
    }

    private static Object carryOurs(Object value, ClassLoader to) throws ReflectiveOperationException {
        Class<?> type = value.getClass();
        if (value instanceof Enum<?> constant) {
            return twin(constant.getDeclaringClass(), to)
                    .getField(constant.name())
                    .get(null);
        }
        if (type.getName().equals(DelayId.class.getName())) {
            return twin(type, to).getMethod("of", String.class).invoke(null, value.toString());
        }
        if (type.isRecord()) {
            return carryRecord(value, twin(type, to));
        }
        return Stream.of(ClassUtils.getAllInterfaces(value))
                .filter(face -> ReleaseLoader.isOurs(face.getName()))
                .findFirst()
                .<Object>map(face -> view(twin(face, to), value))
                .orElse(value);
    }

    /** A record grows at its end and keeps its old constructor, so the shorter list of components fits both. */
    private static Object carryRecord(Object value, Class<?> twin) throws ReflectiveOperationException {
        RecordComponent[] components = value.getClass().getRecordComponents();
        int shared = Math.min(components.length, twin.getRecordComponents().length);
        Class<?>[] types = new Class<?>[shared];
        Object[] values = new Object[shared];
        for (int i = 0; i < shared; i++) {
            types[i] = twin.getRecordComponents()[i].getType();
            values[i] = carry(components[i].getAccessor().invoke(value), twin.getClassLoader());
        }
        return twin.getConstructor(types).newInstance(values);
    }
}
