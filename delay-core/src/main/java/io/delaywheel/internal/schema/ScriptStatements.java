package io.delaywheel.internal.schema;

import io.delaywheel.SchemaVersionException;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.jdbc.Dialect;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Runs the statements that Flyway sends over one connection.
 *
 * <p>A statement of ours whose effect is already there is left out. MySQL and H2 commit each definition by itself, so a
 * start that died leaves half of a script behind, and an operator may have applied all of it by hand. Flyway then runs
 * the script from its top, and records it as usual. Released scripts cannot be edited to say IF NOT EXISTS.
 * An {@link IndexBuild} is left out too.
 */
final class ScriptStatements {

    private static final Pattern FIRST_ROWS = Pattern.compile("^INSERT INTO (delay_\\w+)", Pattern.MULTILINE);
    private static final Pattern DEFINITION = Pattern.compile("^(CREATE|ALTER) ", Pattern.MULTILINE);

    /** Changes nothing and gives no result, on each database. The first statement of all creates this table. */
    private static final String NOTHING = "UPDATE delay_wheel SET format = format WHERE 1 = 0";

    /** PostgreSQL's and H2's states for a missing right, and for a database that is read-only. */
    private static final Set<String> DENIED_STATES = Set.of("42501", "25006", "90040", "90096", "90097");

    private static final Set<Integer> DENIED_ON_MYSQL = Set.of(1044, 1142, 1290, 1792);

    private final Connection connection;
    private final Dialect.Kind kind;
    private final Scripts scripts;
    private final AtomicInteger failures;
    private @Nullable SchemaObjects before;

    /** A failure that is worth another try. For one of its own, Flyway would log advice to restore a backup. */
    static final class QuietFailure extends RuntimeException {
        private static final long serialVersionUID = 1L;

        QuietFailure(SQLException cause) {
            super(cause);
        }
    }

    /** @param failures counts the failed statements of one migration, over all its connections */
    ScriptStatements(Connection connection, Dialect.Kind kind, Scripts scripts, AtomicInteger failures) {
        this.connection = connection;
        this.kind = kind;
        this.scripts = scripts;
        this.failures = failures;
    }

    /** The same statement, which goes by the rules of this class. */
    Statement wrap(Statement statement) {
        return (Statement) Proxy.newProxyInstance(
                ScriptStatements.class.getClassLoader(),
                new Class<?>[] {Statement.class},
                (proxy, method, arguments) ->
                        method.getName().equals("execute") && arguments != null && arguments[0] instanceof String sql
                                ? execute(statement, sql)
                                : forward(statement, method, arguments));
    }

    static @Nullable Object forward(Object target, Method method, Object @Nullable [] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }

    private boolean execute(Statement statement, String sql) throws SQLException {
        try {
            if (IndexBuild.isIn(sql) || hasTakenEffect(sql)) {
                return statement.execute(NOTHING);
            }
            boolean optional =
                    scripts == Scripts.ADDITIONS && DEFINITION.matcher(sql).find();
            return optional ? executeWithoutWaiting(statement, sql) : statement.execute(sql);
        } catch (SQLException e) {
            if (kind == Dialect.Kind.MYSQL
                    ? DENIED_ON_MYSQL.contains(e.getErrorCode())
                    : DENIED_STATES.contains(String.valueOf(e.getSQLState()))) {
                // Flyway lets this kind through at once, where it would retry its own for ten seconds.
                throw new SchemaVersionException(
                        "The database user may not create or change the delay tables ("
                                + Text.reason(e) + "). Grant it "
                                + (kind == Dialect.Kind.MYSQL
                                        ? "CREATE, ALTER and INDEX"
                                        : "CREATE on the schema, and to change a table its ownership")
                                + ", and the next start finishes the job. Or apply the scripts by hand and switch migrate off.");
            }
            if (failures.incrementAndGet() >= scripts.mostFailures()) {
                throw new SchemaVersionException("The delay tables cannot be created or changed (" + Text.reason(e)
                        + "). A time-out means that another session, such as a backup, is using them.");
            }
            if (scripts == Scripts.ADDITIONS && !SchemaObjects.createdBy(sql).isEmpty()) {
                throw new QuietFailure(e);
            }
            throw e;
        }
    }

    private boolean hasTakenEffect(String sql) throws SQLException {
        Matcher insert = FIRST_ROWS.matcher(sql);
        if (insert.find()) {
            try (Statement statement = connection.createStatement();
                    ResultSet rows = statement.executeQuery("SELECT 1 FROM " + insert.group(1) + " LIMIT 1")) {
                return rows.next();
            }
        }
        List<String> created = SchemaObjects.createdBy(sql);
        if (created.isEmpty()) {
            return false;
        }
        if (before == null) {
            // PostgreSQL creates in the first schema of its path, and would find another wheel's tables further on.
            before = SchemaObjects.read(
                    connection, kind, kind == Dialect.Kind.POSTGRESQL ? connection.getSchema() : null);
        }
        return before.hasAll(created);
    }

    /** While a definition waits for a lock, a backup's for one, the start waits and running instances queue behind it. */
    private boolean executeWithoutWaiting(Statement statement, String sql) throws SQLException {
        try (Statement setting = connection.createStatement()) {
            if (kind == Dialect.Kind.POSTGRESQL && !connection.getAutoCommit()) {
                setting.execute("SET LOCAL lock_timeout = '500ms'");
            }
            if (kind != Dialect.Kind.MYSQL) {
                return statement.execute(sql);
            }
            setting.execute("SET @delay_alter = @@SESSION.lock_wait_timeout, SESSION lock_wait_timeout = 1");
            try {
                return statement.execute(sql);
            } finally {
                setting.execute("SET SESSION lock_wait_timeout = @delay_alter");
            }
        }
    }
}
