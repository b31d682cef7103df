package io.delaywheel.internal.ledger;

import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.tables.Pointers;
import io.delaywheel.internal.tables.SeriesTable;
import io.delaywheel.internal.wheel.Level;
import java.util.List;

/** The one place where messages end. */
public final class Endings {

    private Endings() {}

    /**
     * Deletes messages whose rows the session has locked, with all that belongs to them.
     *
     * <p>A message is delivered or expires at the hands of its shard's owner, who removes its pointer too. The other
     * fates come in a caller's transaction, which only notes the pointer as stale.
     */
    public static void end(Session session, Fate fate, List<Entry> locked) {
        if (locked.isEmpty()) {
            return;
        }
        RowAccess rows = RowAccess.of(session);
        rows.deleteMessages(session, locked);
        switch (fate) {
            case DELIVERED, EXPIRED -> rows.deletePointers(session, Level.SECONDS, locked);
            case CANCELLED, REPLACED, DISCARDED -> {
                Pointers.markStale(session, Entry.pointers(Entry.only(Entry.Kind.ON_THE_WHEEL, locked)));
                Messages.unpark(session, Entry.ids(Entry.only(Entry.Kind.PARKED, locked)));
                SeriesTable.delete(session, Entry.ids(Entry.only(Entry.Kind.SERIES, locked)));
            }
        }
    }
}
