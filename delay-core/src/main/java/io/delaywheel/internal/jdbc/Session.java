package io.delaywheel.internal.jdbc;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * A connection inside a transaction, whether the caller's or the wheel's own.
 *
 * <p>It stands in for {@code JdbcTemplate}, which takes a connection per statement from the thread's transaction and
 * so cannot keep the wheel's own transactions apart from the caller's.
 */
public final class Session {

    private final Map<Object, Object> memo = new HashMap<>();
    private final Database database;
    private final Loan loan;
    private final Connection connection;
    private final List<Runnable> afterCommit = new ArrayList<>();

    Session(Database database, Loan loan) {
        this.database = database;
        this.loan = loan;
        this.connection = loan.connection();
    }

    /** Work on the bare connection. */
    @FunctionalInterface
    public interface Jdbc<T> {
        T run(Connection connection) throws SQLException;
    }

    public Dialect dialect() {
        return database.dialect();
    }

    /** What this call has already seen or done, so that it does not do it again. Each user has key types of its own. */
    public Map<Object, Object> memo() {
        return memo;
    }

    Connection connection() {
        return connection;
    }

    /** Whether this is the caller's transaction, which may stay open long after the call. */
    public boolean isJoined() {
        return loan.isJoinable();
    }

    public <T> T jdbc(String task, Jdbc<T> work) {
        try {
            return work.run(connection);
        } catch (SQLException e) {
            throw database.translate(task, e);
        }
    }

    public int update(String sql, @Nullable Object... arguments) {
        return jdbc(sql, unused -> {
            try (PreparedStatement statement = prepare(sql)) {
                bind(statement, arguments);
                return statement.executeUpdate();
            }
        });
    }

    public void batch(String sql, List<Object[]> rows) {
        jdbc(sql, unused -> {
            try (PreparedStatement statement = prepare(sql)) {
                for (Object[] row : rows) {
                    bind(statement, row);
                    statement.addBatch();
                }
                return statement.executeBatch();
            }
        });
    }

    public <T> List<T> query(String sql, Row.Reader<T> reader, @Nullable Object... arguments) {
        return jdbc(sql, unused -> {
            try (PreparedStatement statement = prepare(sql)) {
                bind(statement, arguments);
                try (ResultSet result = statement.executeQuery()) {
                    List<T> values = new ArrayList<>();
                    Row row = new Row(result, dialect());
                    while (row.advance()) {
                        values.add(reader.read(row));
                    }
                    return values;
                }
            }
        });
    }

    /** Runs a query once for each condition, which takes the place of {@code %s}. */
    public <T> List<T> queryEach(String sql, List<Dialect.IdMatch> matches, Row.Reader<T> reader) {
        List<T> values = new ArrayList<>();
        for (Dialect.IdMatch match : matches) {
            values.addAll(query(
                    sql.formatted(match.condition()), reader, match.arguments().toArray()));
        }
        return values;
    }

    public <T> Optional<T> first(String sql, Row.Reader<T> reader, @Nullable Object... arguments) {
        return query(sql, reader, arguments).stream().findFirst();
    }

    /** Whether what this transaction reads may yet be rolled back. */
    public boolean readsUncommitted() {
        return jdbc("read the isolation level", Connection::getTransactionIsolation)
                == Connection.TRANSACTION_READ_UNCOMMITTED;
    }

    /** Runs work that leaves nothing behind if it throws, even when the caller goes on to commit. */
    public <T> T allOrNothing(Supplier<T> work) {
        if (!isJoined()) {
            return work.get();
        }
        if (loan.use() == Loan.Use.GLOBAL_TRANSACTION) {
            try {
                return work.get();
            } catch (RuntimeException e) {
                database.follow(requireNonNull(loan.holder())).doom(e);
                throw e;
            }
        }
        Savepoint start = jdbc("savepoint", Connection::setSavepoint);
        try {
            T result = work.get();
            return jdbc("release savepoint", unused -> {
                connection.releaseSavepoint(start);
                return result;
            });
        } catch (RuntimeException e) {
            try {
                connection.rollback(start);
            } catch (SQLException alreadyRolledBack) {
                e.addSuppressed(alreadyRolledBack);
            }
            throw e;
        }
    }

    /** Has the server end a caller's local transaction if nothing is heard from this process for long, and cut its waits for locks short. */
    public void limitWaits(int silenceSeconds, int lockSeconds) {
        if (loan.use() == Loan.Use.LOCAL_TRANSACTION && TransactionSynchronizationManager.isSynchronizationActive()) {
            Undo undo = dialect().limitWaits(this, silenceSeconds, lockSeconds);
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCompletion(int status) {
                    undo.runQuietly();
                }
            });
        }
    }

    /** Runs an action once this call has succeeded and its transaction has committed. */
    public void afterCommit(Runnable action) {
        afterCommit.add(action);
    }

    List<Runnable> afterCommitActions() {
        return afterCommit;
    }

    /** An object that stands for the transaction, and is the same for every session in it. */
    public Object transaction() {
        return isJoined() ? requireNonNull(loan.holder()) : this;
    }

    /** A table's name as a statement has it, for where it is passed as a value. */
    public String qualify(String table) {
        return database.qualify(table);
    }

    private PreparedStatement prepare(String sql) throws SQLException {
        return connection.prepareStatement(database.qualify(sql));
    }

    private void bind(PreparedStatement statement, @Nullable Object[] arguments) throws SQLException {
        ConnectionHolder holder = loan.holder();
        if (isJoined() && holder != null && holder.hasTimeout()) {
            statement.setQueryTimeout(holder.getTimeToLiveInSeconds());
        }
        for (int i = 0; i < arguments.length; i++) {
            dialect().bind(statement, i + 1, arguments[i]);
        }
    }
}
