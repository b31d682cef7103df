package io.delaywheel.spring.actuate;

import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.util.ReflectionUtils;

/** Puts faults between the application and its database, for the calls that come from a method of the endpoint. */
final class FaultyDatabase implements BeanPostProcessor {

    private volatile String stoppedFor = "none";
    private volatile CompletableFuture<Void> resumed = CompletableFuture.completedFuture(null);

    /** Whether a write's commit takes effect and its answer is lost. */
    volatile boolean losesAnswers;

    /** Has the calls of a class and method, such as {@code MessageViews.search}, wait until the result is run. */
    Runnable stopFor(String method) {
        CompletableFuture<Void> gate = new CompletableFuture<>();
        resumed = gate;
        stoppedFor = method;
        return () -> gate.complete(null);
    }

    private static boolean isCalledFrom(String method) {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(
                        frame -> (frame.getClassName() + "." + frame.getMethodName()).contains(method)));
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        return !(bean instanceof DataSource pool)
                ? bean
                : new DelegatingDataSource(pool) {
                    @Override
                    public Connection getConnection() throws SQLException {
                        if (!resumed.isDone() && isCalledFrom(stoppedFor)) {
                            resumed.join();
                        }
                        Connection connection = super.getConnection();
                        return losesAnswers && isCalledFrom("EndpointWrites")
                                ? losingItsCommit(connection)
                                : connection;
                    }
                };
    }

    private static Connection losingItsCommit(Connection connection) {
        return (Connection) Proxy.newProxyInstance(
                FaultyDatabase.class.getClassLoader(),
                new Class<?>[] {Connection.class},
                (proxy, method, arguments) -> {
                    Object result = ReflectionUtils.invokeMethod(method, connection, arguments);
                    if (method.getName().equals("commit")) {
                        throw new SQLException("Connection reset", "08006");
                    }
                    return result;
                });
    }
}
