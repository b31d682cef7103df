package io.delaywheel.internal.series;

import io.delaywheel.Fate;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.ledger.Endings;
import io.delaywheel.internal.ledger.Entry;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.tables.Pointers;
import io.delaywheel.internal.tables.SeriesTable;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.wheel.Pointer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Stores what series have decided, with a few statements for any number of them. */
public final class SeriesWrites {

    private SeriesWrites() {}

    /**
     * Stores series whose messages have just been inserted.
     *
     * @return the pointers of the new occurrences
     */
    public static List<Pointer> insert(Session session, Store store, List<Series> started, long nowMs) {
        SeriesTable.insert(session, started.stream().map(Series::row).toList());
        return writeOccurrences(session, store, started, nowMs);
    }

    /** As {@link #insert}, for series that were there. */
    public static List<Pointer> update(Session session, Store store, List<Series> locked, long nowMs) {
        SeriesTable.update(session, locked.stream().map(Series::row).toList());
        return writeOccurrences(session, store, locked, nowMs);
    }

    /** Stores the message that a series has been given in place of its own. */
    public static void updateMessage(Session session, Series locked) {
        MessageRow row = locked.template();
        session.update(
                """
                UPDATE delay_message
                SET destination = ?, key_hash = ?, expires_ms = ?, tag = ?, schema_id = ?, metadata = ?, payload = ?
                WHERE id = ?""",
                row.destination(),
                row.keyHash(),
                row.expiresMs(),
                row.tag(),
                row.schemaId(),
                row.metadata(),
                row.payload(),
                row.id());
    }

    /** Deletes series that are over, whose messages the session has locked too. Nothing ends by that. */
    public static void forget(Session session, List<UUID> ids) {
        session.dialect().deleteIds(session, MessageRow.TABLE.name(), ids);
        SeriesTable.delete(session, ids);
    }

    private static List<Pointer> writeOccurrences(Session session, Store store, List<Series> all, long nowMs) {
        List<Entry> missed = new ArrayList<>();
        List<Entry> takenBack = new ArrayList<>();
        for (Series series : all) {
            for (MessageRow row : series.ended()) {
                if (series.hasMissed(row)) {
                    missed.add(Entry.of(row.pointer(store.shards())));
                } else {
                    takenBack.add(Entry.takenBack(row.pointer(store.shards())));
                }
            }
            Endings.note(session, store, Fate.CANCELLED, series.skipped());
        }
        Endings.end(session, store, Fate.EXPIRED, missed);
        Endings.end(session, store, Fate.REPLACED, takenBack);
        List<MessageRow> added =
                all.stream().flatMap(series -> series.added().stream()).toList();
        List<Pointer> pointers =
                added.stream().map(row -> row.pointer(store.shards())).toList();
        Pointers.place(session, pointers, nowMs);
        Messages.insert(session, added);
        return pointers;
    }
}
