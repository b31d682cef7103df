package io.delaywheel.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.delaywheel.internal.jdbc.Loan.Use;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.core.InfrastructureProxy;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.ConnectionProxy;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionSynchronizationUtils;

/**
 * Finds a connection for each call. What a data source hands out is not always a connection of our own: under JTA, or
 * with a transaction-aware proxy somewhere inside it, it is the caller's.
 */
public final class ConnectionSource {

    private final DataSource dataSource;

    private final @Nullable Predicate<HeldConnection> leadsHere;

    /** @param leadsHere for a wheel among several, whether a connection that a thread holds is to its database */
    ConnectionSource(DataSource given, @Nullable Predicate<HeldConnection> leadsHere) {
        this.leadsHere = leadsHere;
        this.dataSource = given instanceof TransactionAwareDataSourceProxy proxy
                ? requireNonNull(proxy.getTargetDataSource())
                : given;
    }

    public DataSource dataSource() {
        return dataSource;
    }

    /**
     * The connection that the thread holds, if that can be used, and otherwise one from the data source. Callers that
     * each hold one and wait for a second would empty the pool.
     */
    Loan forCaller() {
        return held().orElseGet(this::borrow);
    }

    /** Runs work on a connection that has nothing to do with this thread's transactions. */
    <T> T withOwn(Function<Loan, T> work) {
        // Under JTA, a second connection would only be enlisted too.
        try (Loan loan =
                held().filter(held -> held.use() == Use.GLOBAL_TRANSACTION).orElseGet(this::borrow)) {
            if (loan.use() == Use.OWN) {
                return work.apply(loan);
            }
        }
        return onAnotherThread(() -> withOwn(work));
    }

    /** Runs work that takes connections from the data source itself, and commits on them. */
    public <T> T apart(Supplier<T> work) {
        Thread caller = Thread.currentThread();
        boolean lendsOwn = withOwn(loan -> Thread.currentThread().equals(caller));
        return lendsOwn ? work.get() : onAnotherThread(work);
    }

    /**
     * Without auto-commit, a pool's set-up of a new connection, such as its schema, is still uncommitted. The first
     * rollback would undo it for the application too.
     */
    public static void commitSetUp(Connection own) throws SQLException {
        if (!own.getAutoCommit()) {
            own.commit();
        }
    }

    private Optional<Loan> held() {
        if (leadsHere != null) {
            return HeldConnection.ofThisThread().stream()
                    .filter(leadsHere)
                    .flatMap(held -> loan(held.dataSource(), held.holder()).stream())
                    .max(Comparator.comparing(Loan::isJoinable));
        }
        return TransactionSynchronizationManager.getResource(dataSource) instanceof ConnectionHolder holder
                        && holder.getConnectionHandle() != null
                ? loan(dataSource, holder)
                : Optional.empty();
    }

    private static Optional<Loan> loan(DataSource source, ConnectionHolder holder) {
        try {
            Use use = SpringTransactions.useOf(source, holder);
            // An open holder is in use further up the stack, perhaps for a result that is still being read.
            return use == Use.OFF_LIMITS || (use == Use.IDLE && holder.isOpen())
                    ? Optional.empty()
                    : Optional.of(new Loan(holder.getConnection(), use, holder, Undo.NOTHING));
        } catch (SQLException e) {
            throw new CannotGetJdbcConnectionException("Delaywheel cannot use the caller's connection", e);
        }
    }

    private Loan borrow() {
        try {
            Connection connection = dataSource.getConnection();
            try {
                return lend(connection);
            } catch (SQLException | RuntimeException e) {
                ((Undo) connection::close).runQuietly();
                throw e;
            }
        } catch (SQLException e) {
            throw new CannotGetJdbcConnectionException("Delaywheel got no database connection", e);
        }
    }

    private Loan lend(Connection connection) throws SQLException {
        if (SpringTransactions.any()) {
            Set<Connection> layers = layers(connection);
            for (Map.Entry<Object, Object> bound :
                    TransactionSynchronizationManager.getResourceMap().entrySet()) {
                if (bound.getKey() instanceof DataSource inner
                        && bound.getValue() instanceof ConnectionHolder holder
                        && holder.getConnectionHandle() != null
                        && layers.contains(holder.getConnection())) {
                    return new Loan(connection, SpringTransactions.useOf(inner, holder), holder, connection::close);
                }
            }
            if (SpringTransactions.isEnlisted(connection)) {
                return keep(connection);
            }
        }
        commitSetUp(connection);
        return new Loan(connection, Use.OWN, null, connection::close);
    }

    /**
     * Has Spring keep an enlisted connection for the rest of the transaction. The drivers of PostgreSQL and MySQL cannot
     * take up a branch again once its connection was closed.
     */
    private Loan keep(Connection enlisted) throws SQLException {
        class Giving extends DelegatingDataSource implements InfrastructureProxy {
            @Override
            public Connection getConnection() {
                return enlisted;
            }

            @Override
            public Object getWrappedObject() {
                return TransactionSynchronizationUtils.unwrapResourceIfNecessary(dataSource);
            }
        }
        Connection kept = DataSourceUtils.doGetConnection(new Giving());
        return new Loan(
                kept,
                Use.GLOBAL_TRANSACTION,
                (ConnectionHolder) TransactionSynchronizationManager.getResource(dataSource),
                () -> DataSourceUtils.doReleaseConnection(kept, dataSource));
    }

    /** A connection and those behind it, through each of Spring's proxies. A pool's proxy may not equal itself. */
    private static Set<Connection> layers(Connection outermost) throws SQLException {
        Set<Connection> layers = Collections.newSetFromMap(new IdentityHashMap<>());
        Connection layer = outermost;
        while (layers.add(layer)) {

            if (layer.isWrapperFor(ConnectionProxy.class)) {
                layer = layer.unwrap(ConnectionProxy.class).getTargetConnection();
            }
        }
        return layers;
    }

    /** Transactions belong to threads, so a new thread is outside all of them. */
    private static <T> T onAnotherThread(Supplier<T> work) {
        try {
            return CompletableFuture.supplyAsync(work, task -> new Thread(task, "delay-own-transaction").start())
                    .join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
