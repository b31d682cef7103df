package io.delaywheel.internal.tenancy;

import io.delaywheel.NoWheelException;
import io.delaywheel.Scheduler;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A service that finds its wheel anew at each call. */
final class Routed implements InvocationHandler {
    private final Supplier<?> target;

    private Routed(Supplier<?> target) {
        this.target = target;
    }

    static <T> T of(Class<T> type, Supplier<T> target) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, new Routed(target)));
    }

    @Override
    public Object invoke(Object proxy, Method method, Object @Nullable [] arguments) throws Throwable {
        try {
            return switch (method.getName()) {
                case "equals" -> arguments != null && arguments[0] == proxy;
                case "hashCode", "toString" -> method.invoke(this);
                case "independent" -> of(Scheduler.class, () -> ((Scheduler) target.get()).independent());
                case "joinsTransaction" -> joinsTransaction();
                default -> method.invoke(target.get(), arguments);
            };
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    private boolean joinsTransaction() {
        try {
            return ((Scheduler) target.get()).joinsTransaction();
        } catch (NoWheelException e) {
            return false;
        }
    }
}
