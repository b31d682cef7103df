package io.delaywheel.benchmarks.app;

import io.delaywheel.benchmarks.rig.Job;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicLong;
import javax.sql.DataSource;

/** Answers how many JDBC statements the application has executed. Counting needs the JVM option {@link #ON}. */
public record StatementCounter() implements Job<Subject, Long> {

    private static final String PROPERTY = "count.statements";

    public static final String ON = "-D" + PROPERTY + "=true";

    private static final AtomicLong COUNT = new AtomicLong();

    static DataSource around(DataSource pool) {
        return Boolean.getBoolean(PROPERTY) ? (DataSource) counting(DataSource.class, pool) : pool;
    }

    private static Object counting(Class<?> type, Object target) {
        ClassLoader loader = StatementCounter.class.getClassLoader();
        return Proxy.newProxyInstance(loader, new Class<?>[] {type}, (proxy, method, arguments) -> {
            if (method.getName().equals("equals")) {
                return proxy == arguments[0];
            }
            if (method.getName().startsWith("execute")) {
                COUNT.incrementAndGet();
            }
            try {
                Object result = method.invoke(target, arguments);
                Class<?> returned = method.getReturnType();
                boolean leadsToStatements = returned == Connection.class || Statement.class.isAssignableFrom(returned);
                return leadsToStatements ? counting(returned, result) : result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }

    @Override
    public Long run(Subject subject) {
        return COUNT.get();
    }
}
