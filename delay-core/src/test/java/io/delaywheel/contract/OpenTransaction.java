package io.delaywheel.contract;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;

/** A caller's transaction on a thread of its own, which stays open until the test ends it. Closing rolls it back. */
final class OpenTransaction implements AutoCloseable {
    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final DataSourceTransactionManager manager;
    private final TransactionStatus status;

    OpenTransaction(DataSource dataSource) {
        this.manager = new DataSourceTransactionManager(dataSource);
        this.status = call(() -> manager.getTransaction(TransactionDefinition.withDefaults()));
    }

    <T> CompletableFuture<T> start(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, thread);
    }

    <T> T call(Supplier<T> work) {
        return start(work).orTimeout(20, TimeUnit.SECONDS).join();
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
