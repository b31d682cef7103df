package io.delaywheel.store;

import org.springframework.transaction.support.TransactionSynchronization;

/**
 * Commits work that was done from {@code afterCommit}, where Spring still offers the finished transaction's connection
 * and no commit follows. A pool with auto-commit needs none of this, since restoring that mode commits.
 */
final class LateCommit implements TransactionSynchronization {

    private final Session session;
    private boolean registeredInTime;

    LateCommit(Session session) {
        this.session = session;
    }

    @Override
    public void beforeCompletion() {
        registeredInTime = true;
    }

    @Override
    public void afterCompletion(int status) {
        if (status == STATUS_COMMITTED && !registeredInTime) {
            session.jdbc("commit", connection -> {
                connection.commit();
                return true;
            });
        }
    }
}
