package io.delaywheel.internal.ledger;

import io.delaywheel.Destination;
import io.delaywheel.Metadata;
import io.delaywheel.Payload;
import io.delaywheel.PayloadSchema;
import io.delaywheel.StoredMessage;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.tables.Catalog;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.UnreadableRowException;
import io.delaywheel.spi.Delivery;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A row as a message.
 *
 * @param delivery the message, without the parts that could not be decoded
 * @param fault why it must not be published; null if it is whole
 */
record Decoded(Delivery delivery, @Nullable String fault) {

    static Decoded of(Session session, Catalog catalog, Destination to, MessageRow row, RowLock lock) {
        Metadata metadata = Metadata.NONE;
        PayloadSchema schema = null;
        String fault = null;
        try {
            metadata = row.decodeMetadata();
            schema = catalog.schema(session, row.schemaId());
            row.checkSourceId();
            lock.checkState();
        } catch (UnreadableRowException e) {
            fault = e.getMessage();
        }
        return new Decoded(
                new Delivery(
                        row.delayId(),
                        to,
                        Instant.ofEpochMilli(row.dueMs()),
                        row.name(),
                        row.tag(),
                        new Payload(row.payload(), schema),
                        metadata,
                        row.state() != StoredMessage.State.PENDING,
                        null),
                fault);
    }
}
