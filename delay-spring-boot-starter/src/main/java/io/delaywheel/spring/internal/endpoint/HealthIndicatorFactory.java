package io.delaywheel.spring.internal.endpoint;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.util.ClassUtils;

/**
 * Makes a health indicator. Spring Boot 4 moved {@code HealthIndicator} and {@code Health} to another package and
 * kept their methods, so reflection lets one jar serve both.
 */
public final class HealthIndicatorFactory implements FactoryBean<Object> {

    public static final String BOOT_3 = "org.springframework.boot.actuate.health.HealthIndicator";
    public static final String BOOT_4 = "org.springframework.boot.health.contributor.HealthIndicator";

    private static final long REUSE_NS = 1_000_000_000L;

    private final Class<?> type;
    private final Supplier<HealthReport> reports;
    private @Nullable Object latest;
    private long latestAtNs;

    public HealthIndicatorFactory(String typeName, Supplier<HealthReport> reports) {
        this.type = ClassUtils.resolveClassName(typeName, getClass().getClassLoader());
        this.reports = reports;
    }

    @Override
    public Class<?> getObjectType() {
        return type;
    }

    @Override
    public Object getObject() {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, this::invoke);
    }

    private Object invoke(Object proxy, Method method, Object @Nullable [] arguments) throws Throwable {
        if (method.getDeclaringClass() == Object.class) {
            return method.getName().equals("equals")
                    ? arguments != null && arguments[0] == proxy
                    : method.invoke(this, arguments);
        }
        return method.isDefault()
                ? InvocationHandler.invokeDefault(proxy, method, arguments)
                : recentHealth(method.getReturnType());
    }

    /** Health is often open to anyone, so callers share one reading and at most one connection. */
    private synchronized Object recentHealth(Class<?> healthType) throws ReflectiveOperationException {
        Object health = latest;
        if (health == null || System.nanoTime() - latestAtNs > REUSE_NS) {
            health = health(healthType);
            latest = health;
            latestAtNs = System.nanoTime();
        }
        return health;
    }

    private Object health(Class<?> healthType) throws ReflectiveOperationException {
        HealthReport report = reports.get();
        Object builder = healthType.getMethod("status", String.class).invoke(null, report.status());
        builder.getClass().getMethod("withDetails", Map.class).invoke(builder, report.details());
        return builder.getClass().getMethod("build").invoke(builder);
    }
}
