package io.delaywheel.internal.schema;

import io.delaywheel.internal.jdbc.ConnectionSource;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.Enumeration;
import java.util.function.Function;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** Keeps the wheel's Flyway away from what belongs to the application. */
final class FlywayIsolation {

    private static final Pattern USER_VARIABLES = Pattern.compile("(performance|information)_schema\\.user_variables");

    private FlywayIsolation() {}

    /** Flyway runs every callback that it finds in the package {@code db.callback}, whatever it is told. */
    static ClassLoader withoutCallbacks(ClassLoader parent) {
        return new ClassLoader(parent) {
            @Override
            public Enumeration<URL> getResources(String name) throws IOException {
                return name.startsWith("db/callback") ? Collections.emptyEnumeration() : super.getResources(name);
            }
        };
    }

    /** The same connections, on which Flyway's questions about the server are {@link #harmless} and its scripts go through {@link ScriptStatements}. */
    static DataSource wrap(DataSource dataSource, Function<Connection, ScriptStatements> statements) {
        return new DelegatingDataSource(dataSource) {
            @Override
            public Connection getConnection() throws SQLException {
                return wrap(super.getConnection(), statements);
            }
        };
    }

    private static Connection wrap(Connection connection, Function<Connection, ScriptStatements> statementsOf)
            throws SQLException {
        try {
            ConnectionSource.commitSetUp(connection);
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
        ScriptStatements statements = statementsOf.apply(connection);
        return (Connection) Proxy.newProxyInstance(
                FlywayIsolation.class.getClassLoader(),
                new Class<?>[] {Connection.class},
                (proxy, method, arguments) -> {
                    if (method.getName().equals("prepareStatement")) {
                        arguments[0] = harmless((String) arguments[0]);
                    }
                    Object result = ScriptStatements.forward(connection, method, arguments);
                    return method.getName().equals("createStatement") && result instanceof Statement statement
                            ? statements.wrap(statement)
                            : result;
                });
    }

    /**
     * Flyway reads {@code performance_schema} on MySQL. Where the user may not, Druid takes the refusal for a broken
     * connection and closes it. It also lists the session's variables in order to clear them, the application's too.
     */
    private static String harmless(String sql) {
        if (sql.contains("pxc_strict_mode")) {
            return "SELECT @@GLOBAL.pxc_strict_mode";
        }
        return USER_VARIABLES.matcher(sql).find() ? "SELECT NULL FROM DUAL WHERE FALSE" : sql;
    }
}
