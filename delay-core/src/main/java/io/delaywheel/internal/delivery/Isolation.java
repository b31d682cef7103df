package io.delaywheel.internal.delivery;

import io.delaywheel.internal.ledger.Ledger;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.CannotGetJdbcConnectionException;

/** Keeps a fault of one destination from the others that share its transaction, by halving until it stands alone. */
final class Isolation {

    /** So many in a row point to a cause that a ping does not meet, such as a full disk. */
    private static final int MANY_FAULTS = 8;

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
        Deque<List<T>> parts = new ArrayDeque<>(items.isEmpty() ? List.of() : List.of(items));
        int faultsInARow = 0;
        while (!parts.isEmpty()) {
            List<T> part = parts.pop();
            R result;
            try {
                result = work.apply(part);
            } catch (RuntimeException e) {
                throwIfOutage(e);
                if (part.size() > 1) {
                    parts.push(part.subList(part.size() / 2, part.size()));
                    parts.push(part.subList(0, part.size() / 2));
                } else {
                    onFault.accept(part.get(0), e);
                    throwIfGeneral(e, ++faultsInARow);
                }
                continue;
            }
            faultsInARow = 0;
            onDone.accept(part, result);
        }
    }

    private static void throwIfGeneral(RuntimeException error, int faultsInARow) {
        if (faultsInARow >= MANY_FAULTS && error instanceof DataAccessException) {
            throw error;
        }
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
