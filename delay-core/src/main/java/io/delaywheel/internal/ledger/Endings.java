package io.delaywheel.internal.ledger;

import static java.util.Objects.requireNonNull;

import io.delaywheel.Fate;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.tables.EndingRow;
import io.delaywheel.internal.tables.EndingTable;
import io.delaywheel.internal.tables.HistoryRule;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.tables.Pointers;
import io.delaywheel.internal.tables.SeriesTable;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.wheel.Level;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The one place where messages end. */
public final class Endings {

    private Endings() {}

    /**
     * Deletes messages whose rows the session has locked, with all that belongs to them, and writes their history.
     *
     * <p>Claimed messages end at the hands of their shard's owner, who removes their pointers too. Anybody else only
     * notes the pointers as stale.
     */
    public static void end(Session session, Store store, Fate fate, List<Entry> locked) {
        if (locked.isEmpty()) {
            return;
        }
        HistoryRule rule = store.history().rule(session);
        List<Entry> recorded = rule.isOn()
                ? locked.stream()
                        .filter(entry -> entry.isRecorded()
                                && rule.covers(entry.pointer().destination()))
                        .toList()
                : List.of();
        RowAccess rows = RowAccess.of(session);
        if (locked.get(0).outcome() != null) {
            EndingTable.insert(
                    session,
                    recorded.stream().map(entry -> ofClaimed(entry, fate)).toList());
            rows.deleteMessages(session, locked);
            rows.deletePointers(session, Level.SECONDS, locked);
        } else {
            // A caller may commit after a failed statement, so no ending is written before its message is gone.
            List<EndingRow> endings = read(session, store, fate, recorded);
            erase(session, locked);
            EndingTable.insert(session, endings);
        }
    }

    /** As {@link #end} for a caller, and leaves no trace in history. */
    public static void erase(Session session, List<Entry> locked) {
        RowAccess.of(session).deleteMessages(session, locked);
        Pointers.markStale(session, Entry.pointers(Entry.only(Entry.Kind.ON_THE_WHEEL, locked)));
        Pointers.markStale(session, Entry.pointers(Entry.only(Entry.Kind.UNRECORDED, locked)));
        Messages.unpark(session, Entry.ids(Entry.only(Entry.Kind.PARKED, locked)));
        SeriesTable.delete(session, Entry.ids(Entry.only(Entry.Kind.SERIES, locked)));
    }

    /** Writes the history of occurrences that end without being stored. */
    public static void note(Session session, Store store, Fate fate, List<MessageRow> unstored) {
        EndingTable.insert(
                session,
                unstored.stream()
                        .filter(row -> store.history().rule(session).covers(row.destination()))
                        .map(row -> EndingRow.of(
                                row, row.dueMs(), fate, store.clock().nowMs()))
                        .toList());
    }

    private static EndingRow ofClaimed(Entry entry, Fate fate) {
        Entry.Outcome outcome = requireNonNull(entry.outcome());
        return EndingRow.of(entry.pointer(), outcome.message(), fate, outcome.atMs(), outcome.brokerId());
    }

    /** It is a locking read, since a row may be newer than the caller's snapshot. */
    private static List<EndingRow> read(Session session, Store store, Fate fate, List<Entry> locked) {
        if (locked.isEmpty()) {
            return List.of();
        }
        Map<UUID, MessageRow> rows = Messages.lock(session, Entry.ids(locked));
        long nowMs = store.clock().freshNowMs(session);
        return locked.stream()
                .map(entry -> EndingRow.of(
                        requireNonNull(rows.get(entry.id())), entry.pointer().dueMs(), fate, nowMs))
                .toList();
    }
}
