package io.delaywheel.pulsar.internal.payload;

import static java.util.Objects.requireNonNull;

import java.beans.PropertyDescriptor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.objenesis.SpringObjenesis;
import org.springframework.util.ReflectionUtils;

/**
 * Sees through the proxies of frameworks. Written as it is, a proxy would show its own empty fields and the framework's
 * getters. The frameworks are known by name, since an application may have none of them.
 */
public final class Proxies {

    /** The marks that CGLIB, Javassist, Hibernate, Byte Buddy and Mockito leave in the name of a subclass. */
    private static final Pattern GENERATED =
            Pattern.compile("\\$\\$|\\$HibernateProxy|\\$ByteBuddy\\$|\\$MockitoMock\\$");

    /** The getters that lead from a kind of proxy to the object behind it. */
    private static final Map<String, List<String>> PATHS_TO_TARGET = Map.of(
            "org.hibernate.proxy.HibernateProxy", List.of("getHibernateLazyInitializer", "getImplementation"),
            "org.springframework.aop.framework.Advised", List.of("getTargetSource", "getTarget"));

    private static final SpringObjenesis INSTANCES = new SpringObjenesis();

    private static final ClassValue<UnaryOperator<Object>> UNWRAPPERS = new ClassValue<>() {
        @Override
        protected UnaryOperator<Object> computeValue(Class<?> type) {
            for (Map.Entry<String, List<String>> path : PATHS_TO_TARGET.entrySet()) {
                if (OptionalTypes.is(type, path.getKey())) {
                    return proxy -> follow(proxy, path.getValue());
                }
            }
            return userClass(type) == type ? UnaryOperator.identity() : Proxies::copy;
        }
    };

    private Proxies() {}

    /** The class that a generated subclass stands for. Any other class stands for itself. */
    public static Class<?> userClass(Class<?> type) {
        Class<?> parent = type.getSuperclass();
        boolean generated = parent != null
                && parent != Object.class
                && !Proxy.isProxyClass(type)
                && type.getEnclosingClass() == null
                && GENERATED.matcher(type.getName()).find();
        return generated ? userClass(parent) : type;
    }

    /** The plain object that a proxy stands for, which is loaded if need be. Any other value stands for itself. */
    public static Object unwrap(Object value) {
        return UNWRAPPERS.get(value.getClass()).apply(value);
    }

    /** A proxy whose target is of another class, such as a projection, shows only a part of it, and so stays. */
    private static Object follow(Object proxy, List<String> getters) {
        Object reached = proxy;
        for (String getter : getters) {
            reached = call(requireNonNull(ReflectionUtils.findMethod(reached.getClass(), getter)), reached);
            if (reached == null) {
                throw new IllegalArgumentException(
                        "The payload is a proxy with no object behind it." + " Send a record or class of your own.");
            }
        }
        Object target = unwrap(reached);
        Class<?> shown = Proxy.isProxyClass(proxy.getClass())
                ? proxy.getClass().getInterfaces()[0]
                : userClass(proxy.getClass());
        return shown.isInstance(target) ? target : proxy;
    }

    /** A proxy that shows no target holds its state in its own fields, or gives it through its getters. */
    private static Object copy(Object proxy) {
        Class<?> type = userClass(proxy.getClass());
        if (Modifier.isAbstract(type.getModifiers())) {
            return proxy;
        }
        Object copy = INSTANCES.newInstance(type);
        ReflectionUtils.doWithFields(
                type, field -> set(field, copy, get(field, proxy)), field -> !Modifier.isStatic(field.getModifiers()));
        for (PropertyDescriptor property : BeanUtils.getPropertyDescriptors(type)) {
            Method getter = property.getReadMethod();
            Field field = ReflectionUtils.findField(type, property.getName(), property.getPropertyType());
            if (getter != null && field != null) {
                Object shown = call(getter, proxy);
                if (get(field, copy) == null || !Objects.deepEquals(shown, call(getter, copy))) {
                    set(field, copy, shown);
                }
            }
        }
        return copy;
    }

    private static @Nullable Object call(Method method, Object target) {
        ReflectionUtils.makeAccessible(method);
        return ReflectionUtils.invokeMethod(method, target);
    }

    private static @Nullable Object get(Field field, Object target) {
        ReflectionUtils.makeAccessible(field);
        return ReflectionUtils.getField(field, target);
    }

    private static void set(Field field, Object target, @Nullable Object value) {
        ReflectionUtils.makeAccessible(field);
        ReflectionUtils.setField(field, target, value);
    }
}
