package io.delaywheel.internal.move;

import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.tables.Leases;
import io.delaywheel.internal.tables.Store;
import java.util.UUID;

/**
 * Keeps every instance, of any version, from delivering from a wheel until a move is finished, however often that is
 * killed. It poses as an instance that owns all shards, and whose lease outlasts everybody's patience. Having never been
 * seen, it does not count as alive, so health reports that nobody delivers.
 */
record MoveLock(Store store, UUID id) {

    void take() {
        store.database().alone(session -> {
            if (session.first(
                            "SELECT 1 FROM delay_instance WHERE lease_ms = ? AND id <> ?",
                            Row::nextInt,
                            Leases.MOVE_LEASE_MS,
                            id)
                    .isPresent()) {
                throw new IllegalStateException(
                        "One of the wheels is part of another move, which was not finished. Run that again first.");
            }
            if (!isHeld(session)) {
                Leases.join(session, id, "An unfinished move of the messages", Leases.MOVE_LEASE_MS, 0);
                if (Leases.transfer(session, store, Leases.shards(session), id).size() < store.shards()) {
                    throw new IllegalStateException(
                            "An instance is writing to one of the wheels. Stop it, and run the move again.");
                }
            }
            return true;
        });
    }

    /** It locks its row, so two runs of one move take turns. */
    boolean isHeld(Session session) {
        return session.first("SELECT 1 FROM delay_instance WHERE id = ? FOR UPDATE", Row::nextInt, id)
                .isPresent();
    }

    void release() {
        store.database().alone(session -> {
            if (isHeld(session)) {
                Leases.leave(session, store, id);
            }
            return true;
        });
    }
}
