package io.delaywheel.internal.admin;

import io.delaywheel.DelayId;
import io.delaywheel.Destination;
import io.delaywheel.Operations;
import io.delaywheel.Page;
import io.delaywheel.internal.Checks;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.scheduling.Lookups;
import io.delaywheel.internal.tables.Flows;
import io.delaywheel.internal.tables.Ids;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.tables.StoredMessages;
import io.delaywheel.internal.tables.Topics;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Flow;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Checks an operator's input and picks the transactions. */
public final class JdbcOperations implements Operations {

    private static final double SLOWEST = 1.0 / 86_400;
    private static final double FASTEST = 10_000_000;
    private static final int BATCH = 1_000;

    private final Store store;

    public JdbcOperations(Store store) {
        this.store = store;
    }

    @Override
    public void pause(Destination to) {
        setFlow(to, "paused", true);
    }

    @Override
    public void resume(Destination to) {
        setFlow(to, "paused", false);
    }

    @Override
    public void limitRate(Destination to, double perSecond) {
        if (!(perSecond >= SLOWEST && perSecond <= FASTEST)) {
            throw new IllegalArgumentException("The rate is " + perSecond + " a second. Give one between one a day and"
                    + " ten million a second, or pause the destination.");
        }
        setFlow(to, "per_second", perSecond);
    }

    @Override
    public void removeRateLimit(Destination to) {
        setFlow(to, "per_second", null);
    }

    private void setFlow(Destination to, String column, @Nullable Object value) {
        store.joining(session -> {
            Flows.set(session, Topics.store(session, store.catalog(), to), column, value);
            return true;
        });
    }

    @Override
    public Flow flow(Destination to) {
        return store.joining(session -> Flows.read(session, Topics.idOf(to)));
    }

    @Override
    public Page listParked(@Nullable Destination to, @Nullable String cursor, int size) {
        Checks.pageSize(size);
        UUID after = Ids.ofCursor(cursor);
        return store.joining(
                session -> StoredMessages.page(session, store, ParkedMessages.ids(session, to, after, size + 1), size));
    }

    @Override
    public ParkedCount retryParked(DelayId id, Overtaken overtaken) {
        return changeParked(id, (session, rows) -> ParkedMessages.retry(session, store, rows, overtaken));
    }

    @Override
    public ParkedCount retryParked(Destination to, Overtaken overtaken) {
        return changeParked(to, (session, rows) -> ParkedMessages.retry(session, store, rows, overtaken));
    }

    @Override
    public ParkedCount discardParked(DelayId id) {
        return changeParked(id, (session, rows) -> ParkedMessages.discard(session, store, rows));
    }

    @Override
    public ParkedCount discardParked(Destination to) {
        return changeParked(to, (session, rows) -> ParkedMessages.discard(session, store, rows));
    }

    private ParkedCount changeParked(DelayId id, BiFunction<Session, List<MessageRow>, ParkedCount> change) {
        return store.joining(session -> {
            List<UUID> ids = Lookups.find(session, id).filter(MessageRow::isParked).map(MessageRow::id).stream()
                    .toList();
            return change.apply(session, ParkedMessages.lock(session, ids));
        });
    }

    private ParkedCount changeParked(Destination to, BiFunction<Session, List<MessageRow>, ParkedCount> change) {
        long changed = 0;
        long skipped = 0;
        UUID cursor = Ids.ZERO;
        while (true) {
            UUID after = cursor;
            List<UUID> ids = store.joining(session -> ParkedMessages.ids(session, to, after, BATCH));
            if (ids.isEmpty()) {
                return new ParkedCount(changed, skipped);
            }
            ParkedCount count = store.joining(session -> change.apply(session, ParkedMessages.lock(session, ids)));
            changed += count.changed();
            skipped += count.skippedKeyed();
            cursor = ids.get(ids.size() - 1);
        }
    }
}
