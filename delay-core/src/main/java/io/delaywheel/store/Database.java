package io.delaywheel.store;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.delaywheel.EngineSettings;
import io.delaywheel.UnsupportedDatabaseException;
import io.delaywheel.internal.Text;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.support.SQLErrorCodeSQLExceptionTranslator;
import org.springframework.jdbc.support.SQLExceptionTranslator;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The application's database, and the three kinds of transaction that the wheel runs on it. */
public final class Database {

    private static final Logger log = LoggerFactory.getLogger(Database.class);
    private static final Pattern TABLE_NAME = Pattern.compile("(?<![\\w@]|INDEX \\()delay_");

    /** Ends the engine's wait for an answer over a link that has silently died. */
    private static final int NETWORK_TIMEOUT_MS = 30_000;

    private final DataSource dataSource;
    private final Dialect dialect;
    private final @Nullable String schema;
    private final UnaryOperator<String> qualifier;
    private final SQLExceptionTranslator translator;
    private final int idleLimitSeconds;
    private final boolean poolAutoCommits;

    private Database(DataSource dataSource, DatabaseMetaData product, EngineSettings settings) throws SQLException {
        this.dataSource = dataSource;
        this.dialect = Dialect.of(product);
        this.schema = settings.schema() == null ? null : asStored(settings.schema(), product);
        this.qualifier = schema == null ? sql -> sql : qualifier(schema, product.getIdentifierQuoteString());
        this.translator = new SQLErrorCodeSQLExceptionTranslator(product.getDatabaseProductName());
        this.poolAutoCommits = product.getConnection().getAutoCommit();
        this.idleLimitSeconds = (int) settings.lease().toSeconds() - 1;
        if (String.valueOf(product.getURL()).startsWith("jdbc:h2:mem:")) {
            log.warn("Delayed messages are kept in an in-memory database, so a restart loses them."
                    + " Use a file or server database outside tests.");
        }
    }

    /** @throws UnsupportedDatabaseException if there is no dialect for the database */
    static Database of(DataSource given, EngineSettings settings) {
        DataSource dataSource = given instanceof TransactionAwareDataSourceProxy proxy
                ? requireNonNull(proxy.getTargetDataSource())
                : given;
        try (Connection connection = dataSource.getConnection()) {
            return new Database(dataSource, connection.getMetaData(), settings);
        } catch (SQLException e) {
            throw new CannotGetJdbcConnectionException("Delaywheel cannot reach its database", e);
        }
    }

    /** The name that the database gives to an unquoted identifier. */
    private static String asStored(String identifier, DatabaseMetaData product) throws SQLException {
        if (product.storesUpperCaseIdentifiers()) {
            return identifier.toUpperCase(Locale.ROOT);
        }
        return product.storesLowerCaseIdentifiers() ? identifier.toLowerCase(Locale.ROOT) : identifier;
    }

    private static UnaryOperator<String> qualifier(String schema, String quote) {
        String prefix = quote + schema + quote + ".delay_";
        LoadingCache<String, String> statements = Caffeine.newBuilder()
                .maximumSize(500)
                .executor(Runnable::run)
                .build(sql -> TABLE_NAME.matcher(sql).replaceAll(prefix));
        return statements::get;
    }

    /** Runs work in the caller's transaction if there is one on this database, and otherwise in one of its own. */
    <T> T joining(Function<Session, T> work) {
        Connection callers = callersConnection();
        if (callers == null) {
            return alone(work);
        }
        if (!poolAutoCommits && TransactionSynchronizationManager.isSynchronizationActive()) {
            TransactionSynchronizationManager.registerSynchronization(new LateCommit(new Session(this, callers, true)));
        }
        return work.apply(new Session(this, callers, true));
    }

    /** Runs a caller's work in a transaction of its own. */
    <T> T alone(Function<Session, T> work) {
        return transaction(work, session -> {
            dialect.readCommitted(session);
            return () -> {};
        });
    }

    /**
     * Runs the engine's work in a transaction of its own, in READ COMMITTED, which the server ends if this process
     * falls silent for nearly a lease.
     */
    public <T> T guarded(Function<Session, T> work) {
        return transaction(
                work,
                session -> session.jdbc("guard", connection -> {
                    int networkTimeout = connection.getNetworkTimeout();
                    connection.setNetworkTimeout(Runnable::run, NETWORK_TIMEOUT_MS);
                    dialect.guard(session, idleLimitSeconds);
                    return () -> {
                        dialect.unguard(session);
                        connection.setNetworkTimeout(Runnable::run, networkTimeout);
                    };
                }));
    }

    /** As {@link #guarded}, for work without a result. */
    public void runGuarded(Consumer<Session> work) {
        guarded(session -> {
            work.accept(session);
            return true;
        });
    }

    boolean hasCallersTransaction() {
        return callersConnection() != null;
    }

    private @Nullable Connection callersConnection() {
        // The flags differ where a connection is bound but no commit will follow: in a scope that only supports
        // transactions, and in listeners that run after a transaction has completed.
        boolean commitFollows = TransactionSynchronizationManager.isActualTransactionActive()
                == TransactionSynchronizationManager.isSynchronizationActive();
        if (!commitFollows
                || !(TransactionSynchronizationManager.getResource(dataSource) instanceof ConnectionHolder holder)
                || holder.getConnectionHandle() == null) {
            return null;
        }
        try {
            Connection connection = holder.getConnection();
            return connection.getAutoCommit() ? null : connection;
        } catch (SQLException e) {
            throw translate("join the caller's transaction", e);
        }
    }

    private interface Undo {
        void run() throws SQLException;
    }

    private <T> T transaction(Function<Session, T> work, Function<Session, Undo> setUp) {
        Connection connection = borrow();
        Deque<Undo> cleanUp = new ArrayDeque<>();
        cleanUp.push(connection::close);
        try {
            if (connection.getAutoCommit()) {
                connection.setAutoCommit(false);
                cleanUp.push(() -> connection.setAutoCommit(true));
            }
            Session session = new Session(this, connection, false);
            boolean committed = false;
            try {
                cleanUp.push(setUp.apply(session));
                T result = work.apply(session);
                connection.commit();
                committed = true;
                session.committed();
                return result;
            } finally {
                if (!committed) {
                    cleanUp.push(connection::rollback);
                }
            }
        } catch (SQLException e) {
            throw translate("commit", e);
        } finally {
            cleanUp.forEach(Database::quietly);
        }
    }

    private Connection borrow() {
        try {
            return dataSource.getConnection();
        } catch (SQLException e) {
            throw new CannotGetJdbcConnectionException("Delaywheel got no database connection", e);
        }
    }

    /** A failure here means a broken connection, and must not hide the transaction's own outcome. */
    private static void quietly(Undo step) {
        try {
            step.run();
        } catch (SQLException | DataAccessException e) {
            log.debug("Could not reset a connection", e);
        }
    }

    DataAccessException translate(String task, SQLException error) {
        String shortTask = Text.oneLine(task.replaceAll("\\s+", " "));
        DataAccessException known = translator.translate(shortTask, null, error);
        return known == null ? new UncategorizedSQLException(shortTask, null, error) : known;
    }

    String qualify(String sql) {
        return qualifier.apply(sql);
    }

    Dialect dialect() {
        return dialect;
    }

    DataSource dataSource() {
        return dataSource;
    }

    @Nullable
    String schema() {
        return schema;
    }
}
