package io.delaywheel.internal.admin;

import io.delaywheel.BulkChange;
import io.delaywheel.BulkJob;
import io.delaywheel.BulkOperations;
import io.delaywheel.Operator;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.scheduling.BulkWrites;
import io.delaywheel.internal.schema.Addition;
import io.delaywheel.internal.tables.BulkTable;
import io.delaywheel.internal.tables.BulkTable.Locked;
import io.delaywheel.internal.tables.Ids;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.tables.Topics;
import io.delaywheel.internal.wheel.Pointer;
import io.delaywheel.spi.DeliveryListener;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Takes a job one batch further in each transaction, under the lock of its row. */
public final class JdbcBulkOperations implements BulkOperations {

    private static final int MOST_LISTED = 100;

    private final Store store;
    private final BulkWrites writes;

    /** @param nearlyDue hears of committed pointers that fall due before a poll would find them in time */
    public JdbcBulkOperations(Store store, DeliveryListener listener, Consumer<Pointer> nearlyDue) {
        this.store = store;
        this.writes = new BulkWrites(store, listener, nearlyDue);
    }

    @Override
    public BulkJob start(BulkChange change) {
        if (change instanceof BulkChange.Redirect redirect && Topics.isStandIn(redirect.to())) {
            throw new IllegalArgumentException(redirect.to() + " stands in for a lost topic. Give a real one.");
        }
        return transaction(session -> count(
                session,
                lock(
                        session,
                        BulkTable.insert(
                                        session,
                                        change,
                                        BulkSelection.start(change),
                                        store.clock().read(session))
                                .toString())));
    }

    @Override
    public BulkJob count(String job) {
        return transaction(session -> count(session, lock(session, job)));
    }

    private BulkJob count(Session session, Locked locked) {
        if (locked.place() == null) {
            return locked.job();
        }
        BulkSelection found = BulkSelection.read(session, store, locked.job().change(), locked.place());
        BulkTable.add(
                session, locked, found.items(), found.place(), store.clock().nowMs());
        return lock(session, locked.job().id()).job();
    }

    @Override
    public BulkJob change(String job) {
        return transaction(session -> {
            Locked locked = lock(session, job);
            if (!locked.job().counted()) {
                throw new IllegalStateException(
                        "The job " + job + " has not found all its messages yet. Count them first.");
            }
            BulkTable.firstPart(session, locked.id()).ifPresent(part -> {
                Supplier<BulkWrites.Done> work =
                        () -> writes.apply(session, locked.job().change(), part.items());
                String operator = Operator.current().orElse(locked.job().operator());
                BulkWrites.Done done = operator == null ? work.get() : Operator.act(operator, work);
                BulkTable.pass(
                        session,
                        locked.id(),
                        part,
                        done.passed(),
                        done.changed(),
                        store.clock().nowMs());
            });
            return lock(session, job).job();
        });
    }

    @Override
    public void drop(String job) {
        transaction(session -> {
            BulkTable.drop(session, lock(session, job).id());
            return true;
        });
    }

    @Override
    public List<BulkJob> unfinished() {
        return store.compatibility().has(Addition.OPERATORS)
                ? transaction(session -> BulkTable.unfinished(session, MOST_LISTED))
                : List.of();
    }

    private static Locked lock(Session session, String job) {
        return Ids.parse(job)
                .flatMap(id -> BulkTable.lock(session, id))
                .orElseThrow(() -> new NoSuchElementException(
                        "There is no job " + Text.quote(job) + ". It was dropped, or left alone for seven days."));
    }

    private <T> T transaction(Function<Session, T> work) {
        store.compatibility().checkUsable();
        return store.database().guarded(session -> {
            store.compatibility().require(session, Addition.OPERATORS);
            return work.apply(session);
        });
    }
}
