package io.delaywheel.internal.jdbc;

import java.sql.Connection;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;

/**
 * A connection for the length of one call, and what the thread's transactions have to do with it.
 *
 * @param holder where Spring keeps the connection; null if it is {@link Use#OWN}
 */
record Loan(Connection connection, Use use, @Nullable ConnectionHolder holder, Undo giveBack) implements AutoCloseable {

    enum Use {
        /** It comes from the pool, and nobody else has it. */
        OWN,
        /** The thread holds it, in auto-commit mode and so with no transaction. */
        IDLE,
        /** The thread still holds it for a transaction that has committed or rolled back. */
        FINISHED,
        /** It carries the caller's open transaction. */
        LOCAL_TRANSACTION,
        /** It is enlisted in the caller's JTA transaction. */
        GLOBAL_TRANSACTION,
        /** It may carry work that is not ours to commit, and no commit is sure to follow. */
        OFF_LIMITS
    }

    boolean isJoinable() {
        return use == Use.LOCAL_TRANSACTION || use == Use.GLOBAL_TRANSACTION;
    }

    @Override
    public void close() {
        giveBack.runQuietly();
    }
}
