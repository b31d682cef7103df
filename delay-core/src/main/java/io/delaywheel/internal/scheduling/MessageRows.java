package io.delaywheel.internal.scheduling;

import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.StoredMessage;
import io.delaywheel.internal.calendar.Timetable;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.schema.Addition;
import io.delaywheel.internal.tables.Codec;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.wheel.Hashes;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Makes the row of a new message, and so decides its due time. */
final class MessageRows {

    private MessageRows() {}

    /** @param firstSentMs when the first message under this name was scheduled */
    static MessageRow of(
            Session session,
            Store store,
            DelayedMessage message,
            UUID id,
            @Nullable DelayId sourceId,
            long nowMs,
            long firstSentMs) {
        boolean series = message.repeat() != null;
        if (series) {
            store.compatibility().require(session, Addition.SERIES);
        }
        String key = message.metadata().key();
        // The occurrences of a series are ordered with each other, even where it has no key.
        long keyHash = Hashes.ofKey(series && key == null ? message.name() : key, id);
        long dueMs = unspreadDueMs(message, nowMs);
        if (message.spread() != null) {
            dueMs += Hashes.share(
                    Hashes.ofKey(key == null ? message.name() : key, id),
                    message.spread().toMillis());
        }
        boolean overdue = dueMs < nowMs && message.longestWait() == null;
        if (message.longestWait() != null) {
            dueMs = Math.min(dueMs, firstSentMs + message.longestWait().toMillis());
        }
        return new MessageRow(
                id,
                store.catalog().store(session, message.to()),
                dueMs,
                keyHash,
                overdue ? nowMs : firstSentMs,
                message.expires() == null ? null : message.expires().toMillis(),
                series ? MessageRow.SERIES_VERSION : 0,
                series ? StoredMessage.State.PARKED : StoredMessage.State.PENDING,
                message.name(),
                message.name() != null,
                message.tag(),
                sourceId == null ? null : sourceId.toString(),
                store.catalog().store(session, message.payload().schema()),
                Codec.encode(message.metadata()),
                message.payload().size(),
                message.payload().bytes());
    }

    /**
     * The time that the sender asked for, which for a series is its first.
     *
     * @throws IllegalArgumentException if there is none, or it is too far ahead
     */
    static long unspreadDueMs(DelayedMessage message, long nowMs) {
        return message.repeat() == null
                ? message.due().resolve(Instant.ofEpochMilli(nowMs)).toEpochMilli()
                : new Timetable(message.repeat(), 0).start(nowMs).nominal().ms();
    }
}
