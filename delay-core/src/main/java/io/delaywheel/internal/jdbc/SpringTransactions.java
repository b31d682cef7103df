package io.delaywheel.internal.jdbc;

import io.delaywheel.internal.jdbc.Loan.Use;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.ConnectionProxy;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.ResourceHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Reads the state of this thread's Spring transactions. Spring has two flags for it:
 *
 * <pre>
 * actual  synchronization
 * true    true             a transaction is open
 * true    false            it has completed, and listeners such as AFTER_COMMIT run
 * false   true             a scope that only supports transactions
 * false   false            none, or one whose manager has synchronization switched off
 * </pre>
 *
 * The flags describe the innermost transaction, which may be on another resource than the wheel's database. So they
 * are the last resort, where {@link TransactionWatch} has not seen the transaction start.
 */
final class SpringTransactions {

    private SpringTransactions() {}

    /** Whether the thread is in any transaction or holds any connection. If not, nothing more need be asked. */
    static boolean any() {
        return TransactionSynchronizationManager.isActualTransactionActive()
                || TransactionSynchronizationManager.getResourceMap().values().stream()
                        .anyMatch(ConnectionHolder.class::isInstance);
    }

    /** What may be done on a connection that Spring holds for a data source. */
    static Use useOf(DataSource dataSource, ConnectionHolder holder) throws SQLException {
        Connection connection = holder.getConnection();
        if (connection.isClosed()) {
            return Use.OFF_LIMITS;
        }
        boolean managed = isManaged(dataSource, holder);
        if (!managed && isEnlisted(connection)) {
            return Use.GLOBAL_TRANSACTION;
        }
        if (connection.getAutoCommit()) {
            return mayLeadToReplica(connection) ? Use.OFF_LIMITS : Use.IDLE;
        }
        JoinedTransaction watched = TransactionWatch.of(holder);
        if (managed && watched != null) {
            if (!watched.hasEnded()) {
                return Use.LOCAL_TRANSACTION;
            }
            return mayLeadToReplica(connection) ? Use.OFF_LIMITS : Use.FINISHED;
        }
        boolean looksOpen = TransactionSynchronizationManager.isActualTransactionActive()
                == TransactionSynchronizationManager.isSynchronizationActive();
        return managed && looksOpen ? Use.LOCAL_TRANSACTION : Use.OFF_LIMITS;
    }

    /**
     * Whether a connection takes part in an open JTA transaction. Pools enlist one at its first statement, and JDBC
     * has it refuse savepoints from then on.
     */
    static boolean isEnlisted(Connection connection) throws SQLException {
        if (!TransactionSynchronizationManager.isActualTransactionActive()
                || !TransactionSynchronizationManager.isSynchronizationActive()) {
            return false;
        }
        connection.createStatement().close();
        if (connection.getAutoCommit()) {
            return false;
        }
        try {
            connection.releaseSavepoint(connection.setSavepoint());
            return false;
        } catch (SQLException refused) {
            return true;
        }
    }

    /** Whether the thread holds nothing else. JPA keeps its entity manager beside the connection of the same transaction. */
    static boolean isOnlyResource(ConnectionHolder holder) {
        return TransactionSynchronizationManager.getResourceMap().values().stream()
                .filter(other -> other instanceof ResourceHolder && !other.equals(holder))
                .allMatch(other -> other.getClass().getName().startsWith("org.springframework.orm."));
    }

    /**
     * Whether a transaction manager bound the connection, and so will end its transaction. A {@code JdbcTemplate} also
     * binds one during a transaction on something else, and nobody commits that.
     */
    private static boolean isManaged(DataSource dataSource, ConnectionHolder holder) {
        return !holder.isSynchronizedWithTransaction() || new JdbcManager(dataSource).hasTransaction();
    }

    /** Spring's lazy proxy can pick another database for a read-only transaction. */
    private static boolean mayLeadToReplica(Connection connection) throws SQLException {
        return connection.isWrapperFor(ConnectionProxy.class) && connection.isReadOnly();
    }

    /** Only a manager may ask a holder whether it carries a transaction. */
    @SuppressWarnings("serial") // never serialized
    private static final class JdbcManager extends DataSourceTransactionManager {

        JdbcManager(DataSource dataSource) {
            super(dataSource);
        }

        boolean hasTransaction() {
            return isExistingTransaction(doGetTransaction());
        }
    }
}
