package io.delaywheel.internal.delivery;

import io.delaywheel.internal.ledger.Ledger;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.CannotGetJdbcConnectionException;

/** Keeps a fault of one destination from the others that share its transaction, by halving until it stands alone. */
final class Isolation {

    private final Ledger ledger;

    Isolation(Ledger ledger) {
        this.ledger = ledger;
    }

    /**
     * Does some work for all of a list at once or, where that fails, for its parts.
     *
     * @param onDone hears of each part for which the work has succeeded
     * @param onFault hears of each item that fails alone
     * @throws DataAccessException if the database fails whatever it is asked
     */
    <T, R> void run(
            List<T> items,
            Function<List<T>, R> work,
            BiConsumer<List<T>, R> onDone,
            BiConsumer<T, RuntimeException> onFault) {
        if (items.isEmpty()) {
            return;
        }
        R result;
        try {
            result = work.apply(items);
        } catch (RuntimeException e) {
            throwIfOutage(e);
            if (items.size() == 1) {
                onFault.accept(items.get(0), e);
            } else {
                run(items.subList(0, items.size() / 2), work, onDone, onFault);
                run(items.subList(items.size() / 2, items.size()), work, onDone, onFault);
            }
            return;
        }
        onDone.accept(items, result);
    }

    /** Throws an error again unless it may be one destination's own. */
    void throwIfOutage(RuntimeException error) {
        if (error instanceof CannotGetJdbcConnectionException) {
            throw error;
        }
        if (error instanceof DataAccessException) {
            ledger.ping();
        }
    }
}
