package io.delaywheel.internal.jdbc;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.JdbcTransactionObjectSupport;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Follows a manager's transactions from their start. Only that shows for certain that the transaction on a held
 * connection has ended: Spring's flags describe the innermost scope, which may be another manager's or a listener's.
 */
public final class TransactionWatch implements TransactionExecutionListener {

    /** It holds no state of its own, so one serves every manager. */
    public static final TransactionWatch INSTANCE = new TransactionWatch();

    private static final Cache<ConnectionHolder, JoinedTransaction> WATCHED =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

    private TransactionWatch() {}

    /** The latest transaction on a holder, if it was seen to start. */
    static @Nullable JoinedTransaction of(ConnectionHolder holder) {
        return WATCHED.getIfPresent(holder);
    }

    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
        if (failure == null
                && transaction.isNewTransaction()
                && transaction instanceof DefaultTransactionStatus status
                && status.isNewSynchronization()
                && status.getTransaction() instanceof JdbcTransactionObjectSupport jdbc
                && jdbc.hasConnectionHolder()) {
            JoinedTransaction watched = new JoinedTransaction(late -> {});
            TransactionSynchronizationManager.registerSynchronization(watched);
            WATCHED.put(jdbc.getConnectionHolder(), watched);
        }
    }
}
