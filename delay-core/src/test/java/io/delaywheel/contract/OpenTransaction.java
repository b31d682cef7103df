package io.delaywheel.contract;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionTemplate;

/** A caller's transaction on a thread of its own, which stays open until the test ends it. Closing rolls it back. */
final class OpenTransaction implements AutoCloseable {
    static final String RETRY = "run the transaction again";

    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final DataSourceTransactionManager manager;
    private final TransactionStatus status;

    OpenTransaction(DataSource dataSource) {
        this(dataSource, TransactionDefinition.ISOLATION_DEFAULT);
    }

    OpenTransaction(DataSource dataSource, int isolation) {
        TransactionTemplate definition = new TransactionTemplate();
        definition.setIsolationLevel(isolation);
        this.manager = new DataSourceTransactionManager(dataSource);
        this.status = call(() -> manager.getTransaction(definition));
    }

    <T> CompletableFuture<T> start(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, thread);
    }

    <T> T call(Supplier<T> work) {
        return start(work).orTimeout(20, TimeUnit.SECONDS).join();
    }

    /** A database may refuse to go on from an outdated snapshot. */
    Object answerOrRetry(Supplier<?> work) {
        return call(() -> {
            try {
                return work.get();
            } catch (ConcurrencyFailureException e) {
                return RETRY;
            }
        });
    }

    void commit() {
        CompletableFuture.runAsync(() -> manager.commit(status), thread).join();
    }

    void rollBack() {
        CompletableFuture.runAsync(() -> manager.rollback(status), thread).join();
    }

    @Override
    public void close() {
        if (!status.isCompleted()) {
            rollBack();
        }
        thread.shutdown();
    }
}
