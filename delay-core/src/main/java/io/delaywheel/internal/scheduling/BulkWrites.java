package io.delaywheel.internal.scheduling;

import io.delaywheel.BulkChange;
import io.delaywheel.Destination;
import io.delaywheel.Fate;
import io.delaywheel.Limits;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.ledger.Endings;
import io.delaywheel.internal.ledger.Entry;
import io.delaywheel.internal.series.LockedSeries;
import io.delaywheel.internal.series.Series;
import io.delaywheel.internal.tables.BulkTable.Item;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.tables.Pointers;
import io.delaywheel.internal.tables.SeriesTable;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.tables.Topics;
import io.delaywheel.internal.tables.UnreadableRowException;
import io.delaywheel.internal.wheel.Pointer;
import io.delaywheel.spi.DeliveryListener;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import org.springframework.dao.PessimisticLockingFailureException;
import org.springframework.dao.QueryTimeoutException;

/** One batch of an operator's change to many messages. */
public final class BulkWrites {

    /** Each takes several statements of its own. */
    private static final int MOST_SERIES = 50;

    private final Store store;
    private final Sends sends;

    /**
     * What a batch has done.
     *
     * @param passed how many of the first messages are dealt with, whether changed or skipped
     */
    public record Done(int passed, int changed) {}

    /** @param nearlyDue hears of committed pointers that fall due before a poll would find them in time */
    public BulkWrites(Store store, DeliveryListener listener, Consumer<Pointer> nearlyDue) {
        this.store = store;
        this.sends = new Sends(store, listener, nearlyDue);
    }

    /** Changes the first of some messages, as far as the first that somebody has locked. So none passes another. */
    public Done apply(Session session, BulkChange change, List<Item> items) {
        Map<UUID, MessageRow> locked =
                lock(session, items.stream().map(Item::id).toList());
        Set<UUID> held = Messages.describe(
                        session,
                        items.stream()
                                .map(Item::id)
                                .filter(id -> !locked.containsKey(id))
                                .toList())
                .keySet();
        Map<UUID, MessageRow> singles = new LinkedHashMap<>();
        Map<UUID, MessageRow> series = new LinkedHashMap<>();
        int passed = 0;
        while (passed < items.size()
                && series.size() < MOST_SERIES
                && !held.contains(items.get(passed).id())) {
            Item item = items.get(passed++);
            MessageRow row = locked.get(item.id());
            if (row != null && isStillMeant(change, row, item)) {
                (row.isSeries() ? series : singles).put(row.id(), row);
            }
        }
        long nowMs = store.clock().read(session);
        List<MessageRow> rows = List.copyOf(singles.values());
        if (change instanceof BulkChange.Redirect redirect) {
            long target = Topics.store(session, store.catalog(), redirect.to());
            redirect(session, rows, target, nowMs);
            return new Done(
                    passed,
                    rows.size()
                            + redirectSeries(
                                    session,
                                    List.copyOf(series.keySet()),
                                    Topics.idOf(redirect.from()),
                                    target,
                                    nowMs));
        }
        if (change instanceof BulkChange.Discard) {
            Endings.end(
                    session,
                    store,
                    Fate.DISCARDED,
                    rows.stream()
                            .map(row -> Entry.parked(row.pointer(store.shards())))
                            .toList());
            return new Done(passed, rows.size());
        }
        if (change instanceof BulkChange.Shift shift) {
            return new Done(passed, shift(session, rows, shift.by().toMillis(), nowMs));
        }
        sends.cancel(
                session,
                Fate.CANCELLED,
                rows.stream().map(row -> row.pointer(store.shards())).toList());
        LockedSeries ending = new LockedSeries(session, List.copyOf(series.keySet()));
        return new Done(
                passed,
                rows.size() + sends.series().end(session, ending, List.copyOf(series.values()), Fate.CANCELLED));
    }

    /** It waits for the first alone, while it holds nothing that the other side could wait for. */
    private static Map<UUID, MessageRow> lock(Session session, List<UUID> ids) {
        try {
            Messages.lock(session, ids.subList(0, 1));
        } catch (PessimisticLockingFailureException | QueryTimeoutException e) {
            throw new IllegalStateException(
                    "An open transaction holds the message " + ids.get(0) + ". Go on with the job once that has ended.",
                    e);
        }
        return Messages.lockFree(session, ids);
    }

    private static boolean isStillMeant(BulkChange change, MessageRow row, Item item) {
        Destination to = change.query().to();
        String tag = change.query().tag();
        if ((to != null && row.destination() != Topics.idOf(to)) || (tag != null && !tag.equals(row.tag()))) {
            return false;
        }
        if (change instanceof BulkChange.Discard) {
            return row.isParked();
        }
        return change instanceof BulkChange.Redirect
                || row.isSeries()
                || (row.isPending() && row.dueMs() == item.dueMs());
    }

    private int shift(Session session, List<MessageRow> all, long byMs, long nowMs) {
        List<MessageRow> rows = all.stream()
                .filter(row -> row.dueMs() + byMs - nowMs <= Limits.MAX_DELAY.toMillis())
                // An expiry counts from the due time, so a shift would end such a message unsent.
                .filter(row -> byMs > 0 || !row.hasExpired(nowMs - byMs))
                .toList();
        replacePointers(
                session,
                rows,
                row -> row.pointer(
                        store.shards(), Math.max(0, row.dueMs() + byMs), row.version() + 1, row.payloadSize()),
                nowMs);
        // MySQL assigns from left to right, so the due time comes last.
        Messages.set(
                session,
                "scheduled = CASE WHEN due + (%1$s) < %2$s THEN %2$s ELSE scheduled END, version = version + 1, due = GREATEST(0, due + (%1$s))"
                        .formatted(byMs, nowMs),
                ids(rows));
        return rows.size();
    }

    /** The new version makes a publish under way count for nothing, so such a message goes to the new topic too. */
    private void redirect(Session session, List<MessageRow> rows, long target, long nowMs) {
        replacePointers(
                session,
                rows.stream().filter(row -> !row.isParked()).toList(),
                row -> row.withDestination(target)
                        .pointer(store.shards(), row.dueMs(), row.version() + 1, row.payloadSize()),
                nowMs);
        Messages.set(session, "version = version + 1, destination = " + target, ids(rows));
        Messages.redirectParked(
                session, ids(rows.stream().filter(MessageRow::isParked).toList()), target);
    }

    private int redirectSeries(Session session, List<UUID> ids, long from, long target, long nowMs) {
        LockedSeries locked = new LockedSeries(session, ids);
        int changed = 0;
        for (UUID id : ids) {
            try {
                Optional<Series> open = locked.open(id, nowMs);
                if (open.isPresent()) {
                    open.get().redirect(target);
                    sends.series().write(session, open.get(), true, nowMs);
                    changed++;
                }
            } catch (UnreadableRowException e) {
                Messages.set(session, "destination = " + target, List.of(id));
                changed++;
            }
        }
        List<UUID> stored = SeriesTable.read(session, ids).values().stream()
                .flatMap(row -> row.outstandingIds().stream())
                .toList();
        redirect(
                session,
                Messages.lock(session, stored).values().stream()
                        .filter(row -> row.destination() == from)
                        .toList(),
                target,
                nowMs);
        return changed;
    }

    private void replacePointers(
            Session session, List<MessageRow> rows, Function<MessageRow, Pointer> next, long nowMs) {
        sends.place(session, rows.stream().map(next).toList(), nowMs);
        Pointers.markStale(
                session, rows.stream().map(row -> row.pointer(store.shards())).toList());
    }

    private static List<UUID> ids(List<MessageRow> rows) {
        return rows.stream().map(MessageRow::id).toList();
    }
}
