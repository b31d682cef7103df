package io.delaywheel.internal.jdbc;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.transaction.support.TransactionSynchronization;

/** Follows a caller's transaction to its end, and then runs the actions of those calls that it committed. */
final class JoinedTransaction implements TransactionSynchronization {

    private final Consumer<Boolean> onCompletion;
    private final List<Runnable> actions = new ArrayList<>();

    /** How many actions there were at each savepoint. One that is missing is older than all of them. */
    private final Map<Object, Integer> actionsAtSavepoint = new WeakHashMap<>();

    private boolean awaitsCommit;
    private boolean ended;
    private @Nullable RuntimeException partialWrite;

    /**
     * @param onCompletion is told whether calls came after the commit. Spring still offers the transaction to {@code
     *     afterCommit} callbacks, though it will not commit again.
     */
    JoinedTransaction(Consumer<Boolean> onCompletion) {
        this.onCompletion = onCompletion;
    }

    void called(List<Runnable> afterCommit) {
        actions.addAll(afterCommit);
        awaitsCommit = true;
    }

    boolean hasEnded() {
        return ended;
    }

    /** Keeps the transaction from committing, because it holds a part of a write that has to be whole. */
    void doom(RuntimeException failure) {
        partialWrite = failure;
    }

    /** First, so that any call from another's {@code afterCommit} comes after this one's. */
    @Override
    public int getOrder() {
        return Ordered.HIGHEST_PRECEDENCE;
    }

    @Override
    public void savepoint(Object savepoint) {
        actionsAtSavepoint.put(savepoint, actions.size());
    }

    @Override
    public void savepointRollback(Object savepoint) {
        int kept = Math.min(actionsAtSavepoint.getOrDefault(savepoint, 0), actions.size());
        actions.subList(kept, actions.size()).clear();
    }

    @Override
    public void beforeCommit(boolean readOnly) {
        if (partialWrite != null) {
            // Spring takes a TransactionException from here for the commit's own, and would not roll back.
            throw new IllegalStateException(
                    "A send of several messages failed, and JTA has no savepoint to undo its first part."
                            + " Run the transaction again.",
                    partialWrite);
        }
    }

    @Override
    public void afterCommit() {
        awaitsCommit = false;
        ended = true;
    }

    @Override
    public void afterCompletion(int status) {
        ended = true;
        onCompletion.accept(status == STATUS_COMMITTED && awaitsCommit);
        if (status == STATUS_COMMITTED) {
            actions.forEach(Runnable::run);
        }
    }
}
