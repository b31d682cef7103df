package io.delaywheel.internal.admin;

import io.delaywheel.Destination;
import io.delaywheel.Fate;
import io.delaywheel.Operations;
import io.delaywheel.StoredMessage;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.ledger.Endings;
import io.delaywheel.internal.ledger.Entry;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.tables.Pointers;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.tables.Topics;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Lists, retries and discards parked messages. */
final class ParkedMessages {

    private ParkedMessages() {}

    static List<UUID> ids(Session session, @Nullable Destination to, UUID after, int limit) {
        if (to == null) {
            return session.query(
                    "SELECT id FROM delay_parked WHERE id > ? ORDER BY id LIMIT ?", Row::nextId, after, limit);
        }
        return session.query(
                "SELECT id FROM delay_parked WHERE destination = ? AND id > ? "
                        + session.dialect().orderBy("destination", "id") + " LIMIT ?",
                Row::nextId,
                Topics.idOf(to),
                after,
                limit);
    }

    /** Locks those of the messages that are parked. */
    static List<MessageRow> lock(Session session, List<UUID> ids) {
        return Messages.lock(session, ids).values().stream()
                .filter(MessageRow::isParked)
                .toList();
    }

    /**
     * Puts locked, parked messages back on the wheel. They stay attempted and keep their due time; the new version
     * gives them a new stamp in exactly-once mode.
     */
    static Operations.ParkedCount retry(
            Session session, Store store, List<MessageRow> rows, Operations.Overtaken overtaken) {
        List<MessageRow> chosen = rows.stream()
                .filter(row -> overtaken == Operations.Overtaken.SEND_OUT_OF_ORDER
                        || row.readableMetadata()
                                .filter(metadata -> metadata.key() == null)
                                .isPresent())
                .toList();
        List<UUID> ids = chosen.stream().map(MessageRow::id).toList();
        Pointers.place(
                session,
                chosen.stream()
                        .map(row -> row.pointer(store.shards(), row.dueMs(), row.version() + 1, row.payloadSize()))
                        .toList(),
                store.clock().freshNowMs(session));
        Messages.set(
                session, "version = version + 1, state = " + MessageRow.codeOf(StoredMessage.State.ATTEMPTED), ids);
        Messages.unpark(session, ids);
        return new Operations.ParkedCount(chosen.size(), rows.size() - (long) chosen.size());
    }

    /** Deletes locked, parked messages. */
    static Operations.ParkedCount discard(Session session, Store store, List<MessageRow> rows) {
        Endings.end(
                session,
                store,
                Fate.DISCARDED,
                rows.stream()
                        .map(row -> Entry.parked(row.pointer(store.shards())))
                        .toList());
        return new Operations.ParkedCount(rows.size(), 0);
    }
}
