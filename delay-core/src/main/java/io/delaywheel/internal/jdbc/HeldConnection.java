package io.delaywheel.internal.jdbc;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * A connection that Spring holds for this thread.
 *
 * @param dataSource the one that it was taken from, which may be one that routes
 */
public record HeldConnection(DataSource dataSource, ConnectionHolder holder) {
    /** Asking for a schema costs a round trip, so that is done once for a transaction. */
    private static final Cache<ConnectionHolder, Place> PLACES =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

    private interface Question<T> {
        T ask(Connection connection) throws SQLException;
    }

    public static List<HeldConnection> ofThisThread() {
        List<HeldConnection> held = new ArrayList<>(1);
        TransactionSynchronizationManager.getResourceMap().forEach((key, resource) -> {
            if (key instanceof DataSource source
                    && resource instanceof ConnectionHolder holder
                    && holder.getConnectionHandle() != null) {
                held.add(new HeldConnection(source, holder));
            }
        });
        held.removeIf(one -> one.ask(Connection::isClosed));
        return held;
    }

    public boolean carriesOpenTransaction() {
        Loan.Use use = ask(unused -> SpringTransactions.useOf(dataSource, holder));
        return use == Loan.Use.LOCAL_TRANSACTION || use == Loan.Use.GLOBAL_TRANSACTION;
    }

    public String url() {
        return ask(Place::urlOf);
    }

    public Place place() {
        Place known = PLACES.getIfPresent(holder);
        if (known == null) {
            known = ask(Place::of);
            PLACES.put(holder, known);
        }
        return known;
    }

    private <T> T ask(Question<T> question) {
        try {
            return question.ask(holder.getConnection());
        } catch (SQLException e) {
            throw new CannotGetJdbcConnectionException("Delaywheel cannot use the caller's connection", e);
        }
    }
}
