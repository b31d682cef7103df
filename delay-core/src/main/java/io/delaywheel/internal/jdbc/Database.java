package io.delaywheel.internal.jdbc;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.delaywheel.EngineSettings;
import io.delaywheel.UnsupportedDatabaseException;
import io.delaywheel.internal.SchemaName;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.jdbc.Loan.Use;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.support.SQLErrorCodeSQLExceptionTranslator;
import org.springframework.jdbc.support.SQLExceptionTranslator;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The application's database, and the three kinds of transaction that the wheel runs on it. */
public final class Database {

    private static final Logger log = LoggerFactory.getLogger(Database.class);

    /** Ends the engine's wait for an answer over a link that has silently died. */
    private static final int NETWORK_TIMEOUT_MS = 30_000;

    private static final int DEADLOCK_ATTEMPTS = 10;

    private final ConnectionSource connections;
    private final Dialect dialect;
    private final @Nullable SchemaName schema;
    private final UnaryOperator<String> qualifier;
    private final SQLExceptionTranslator translator;
    private final int idleLimitSeconds;
    private final boolean poolAutoCommits;
    private final Cache<ConnectionHolder, JoinedTransaction> joined =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

    /** Prepares a transaction that is about to begin, and notes how to undo what would outlast it. */
    private interface SetUp {
        void run(Session session, Consumer<Undo> afterwards) throws SQLException;
    }

    private record Committed<T>(T result, Session session) {

        /** The connection is back by now, so an action that needs one does not need a second. */
        T announce() {
            session.afterCommitActions().forEach(Runnable::run);
            return result;
        }
    }

    private Database(ConnectionSource connections, Connection connection, EngineSettings settings) throws SQLException {
        DatabaseMetaData product = connection.getMetaData();
        this.connections = connections;
        this.dialect = Dialect.of(product);
        this.schema = settings.schema() == null ? null : SchemaName.of(settings.schema(), product);
        this.qualifier = schema == null ? sql -> sql : schema.qualifier();
        this.translator = new SQLErrorCodeSQLExceptionTranslator(product.getDatabaseProductName());
        this.poolAutoCommits = connection.getAutoCommit();
        this.idleLimitSeconds = (int) settings.lease().toSeconds() - 1;
        if (String.valueOf(product.getURL()).startsWith("jdbc:h2:mem:")) {
            log.warn("Delayed messages are kept in an in-memory database, so a restart loses them."
                    + " Use a file or server database outside tests.");
        }
    }

    /**
     * Finds out which database lies behind a data source.
     *
     * @param leadsHere for a wheel among several, whether a connection that a thread holds is to this database
     * @throws UnsupportedDatabaseException if there is no dialect for the database
     */
    public static Database of(
            DataSource given, EngineSettings settings, @Nullable Predicate<HeldConnection> leadsHere) {
        ConnectionSource connections = new ConnectionSource(given, leadsHere);
        Database database = connections.withOwn(loan -> {
            try {
                return new Database(connections, loan.connection(), settings);
            } catch (SQLException e) {
                throw new CannotGetJdbcConnectionException("Delaywheel cannot reach its database", e);
            }
        });
        return database.alone(session -> {
            database.dialect.checkSetUp(session, database.schema());
            return database;
        });
    }

    /** Runs work in the caller's transaction if there is one on this database, and otherwise in one of its own. */
    public <T> T joining(Function<Session, T> work) {
        return forCaller(work, true);
    }

    /** Runs a caller's work in a transaction of its own. */
    public <T> T alone(Function<Session, T> work) {
        return forCaller(work, false);
    }

    /**
     * Runs the engine's work in a transaction of its own, in READ COMMITTED, which the server ends if this process
     * falls silent for nearly a lease.
     */
    public <T> T guarded(Function<Session, T> work) {
        return connections.withOwn(loan -> commit(loan, work, this::guard)).announce();
    }

    /** As {@link #guarded}, for work without a result. */
    public void runGuarded(Consumer<Session> work) {
        guarded(session -> {
            work.accept(session);
            return true;
        });
    }

    public boolean hasCallersTransaction() {
        if (!SpringTransactions.any()) {
            return false;
        }
        try (Loan loan = connections.forCaller()) {
            return loan.isJoinable();
        }
    }

    private <T> T forCaller(Function<Session, T> work, boolean mayJoin) {
        Committed<T> committed = null;
        try (Loan loan = connections.forCaller()) {
            if (loan.isJoinable() && mayJoin) {
                return join(loan, work);
            }
            if (!loan.isJoinable() && loan.use() != Use.OFF_LIMITS) {
                committed = commitForCaller(loan, work);
            }
        }
        return (committed != null ? committed : connections.withOwn(loan -> commitForCaller(loan, work))).announce();
    }

    /** A transaction that holds nothing but this call can be run again when it has lost a deadlock. */
    private <T> Committed<T> commitForCaller(Loan loan, Function<Session, T> work) {
        for (int attempt = 1; ; attempt++) {
            try {
                return commit(loan, work, this::readCommitted);
            } catch (ConcurrencyFailureException e) {
                if (attempt == DEADLOCK_ATTEMPTS
                        || !(e.getCause() instanceof SQLException cause && dialect.isDeadlock(cause))) {
                    throw e;
                }
            }
        }
    }

    private <T> T join(Loan loan, Function<Session, T> work) {
        Session session = new Session(this, loan);
        T result = work.apply(session);
        ConnectionHolder holder = requireNonNull(loan.holder());
        if (TransactionWatch.of(holder) != null || TransactionSynchronizationManager.isSynchronizationActive()) {
            follow(holder).called(session.afterCommitActions());
        }
        return result;
    }

    /** What follows the transaction of a holder, from its start or else from the first call in it. */
    JoinedTransaction follow(ConnectionHolder holder) {
        JoinedTransaction watched = TransactionWatch.of(holder);
        return watched != null ? watched : joined.get(holder, unused -> followFromNow(holder));
    }

    private JoinedTransaction followFromNow(ConnectionHolder holder) {
        JoinedTransaction transaction = new JoinedTransaction(late -> {
            joined.invalidate(holder);
            // With auto-commit, Spring's return to that mode commits.
            if (late && !poolAutoCommits) {
                commitLateCalls(holder);
            }
        });
        TransactionSynchronizationManager.registerSynchronization(transaction);
        return transaction;
    }

    private void commitLateCalls(ConnectionHolder holder) {
        if (!SpringTransactions.isOnlyResource(holder)) {
            log.error("Delaywheel was called from an afterCommit callback between two nested transactions, and cannot"
                    + " tell which has ended. The call is lost unless the one on its database is still open. Pass"
                    + " the transaction manager to Engine.watch.");
            return;
        }
        try {
            holder.getConnection().commit();
        } catch (SQLException e) {
            throw translate("commit what was sent from afterCommit", e);
        }
    }

    private void readCommitted(Session session, Consumer<Undo> afterwards) {
        afterwards.accept(dialect.readCommitted(session));
    }

    private void guard(Session session, Consumer<Undo> afterwards) throws SQLException {
        Connection connection = session.connection();
        int networkTimeout = connection.getNetworkTimeout();
        connection.setNetworkTimeout(Runnable::run, NETWORK_TIMEOUT_MS);
        afterwards.accept(() -> connection.setNetworkTimeout(Runnable::run, networkTimeout));
        dialect.guard(session, idleLimitSeconds, afterwards);
    }

    private <T> Committed<T> commit(Loan loan, Function<Session, T> work, SetUp setUp) {
        Connection connection = loan.connection();
        Deque<Undo> cleanUp = new ArrayDeque<>();
        try {
            begin(loan, cleanUp::push);
            Session session = new Session(this, loan);
            boolean committed = false;
            try {
                setUp.run(session, cleanUp::push);
                T result = work.apply(session);
                connection.commit();
                committed = true;
                return new Committed<>(result, session);
            } finally {
                if (!committed) {
                    cleanUp.push(connection::rollback);
                }
            }
        } catch (SQLException e) {
            throw translate("commit", e);
        } finally {
            cleanUp.forEach(Undo::runQuietly);
        }
    }

    private void begin(Loan loan, Consumer<Undo> afterwards) throws SQLException {
        Connection connection = loan.connection();
        // What a listener has run on a finished connection ends now as it would when Spring gives that back.
        if (loan.use() == Use.FINISHED && poolAutoCommits) {
            connection.commit();
        } else if (loan.use() == Use.FINISHED) {
            connection.rollback();
        }
        if (loan.use() != Use.OWN && connection.isReadOnly()) {
            connection.setReadOnly(false);
            afterwards.accept(() -> connection.setReadOnly(true));
        }
        if (connection.getAutoCommit()) {
            connection.setAutoCommit(false);
            afterwards.accept(() -> connection.setAutoCommit(true));
        }
    }

    DataAccessException translate(String task, SQLException error) {
        String shortTask = Text.oneLine(task.replaceAll("\\s+", " "));
        if (dialect.isOutdatedSnapshot(error)) {
            return new ConcurrencyFailureException(
                    shortTask + "; another transaction has changed the message. Run this transaction again.", error);
        }
        DataAccessException known = translator.translate(shortTask, null, error);
        return known == null ? new UncategorizedSQLException(shortTask, null, error) : known;
    }

    String qualify(String sql) {
        return qualifier.apply(sql);
    }

    public Dialect dialect() {
        return dialect;
    }

    public ConnectionSource connections() {
        return connections;
    }

    public @Nullable String schema() {
        return schema == null ? null : schema.stored();
    }
}
