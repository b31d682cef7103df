package io.delaywheel.internal.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.delaywheel.DelayId;
import io.delaywheel.Destination;
import io.delaywheel.Ending;
import io.delaywheel.Fate;
import io.delaywheel.Limits;
import io.delaywheel.Metadata;
import io.delaywheel.Operator;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Table;
import io.delaywheel.internal.wheel.Pointer;
import io.delaywheel.spi.Delivery;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A row of {@code delay_ending}. */
public record EndingRow(
        long endedMs,
        UUID id,
        long destination,
        long dueMs,
        Fate fate,
        boolean attempted,
        @Nullable String name,
        @Nullable String tag,
        @Nullable String sourceId,
        @Nullable String key,
        @Nullable String brokerId,
        @Nullable String operator) {

    static final Table TABLE = Table.of("delay_ending", """
            ended BIGINT, id UUID, destination BIGINT, due BIGINT, fate INT, attempted INT, name TEXT, tag TEXT,
            source_id TEXT, message_key BYTEA, broker_id TEXT, actor TEXT""");

    static final String COLUMNS = TABLE.join(", ", Table.Column::name);

    /** Each at the index that stands for it in the table. */
    private static final List<Fate> FATES =
            List.of(Fate.DELIVERED, Fate.CANCELLED, Fate.REPLACED, Fate.EXPIRED, Fate.DISCARDED);

    /** The ending of a message that a claim has taken. */
    public static EndingRow of(Pointer pointer, Delivery message, Fate fate, long atMs, @Nullable Object brokerId) {
        String id = message.id().toString();
        return new EndingRow(
                atMs,
                pointer.id(),
                pointer.destination(),
                pointer.dueMs(),
                fate,
                message.repeat(),
                message.name(),
                message.tag(),
                id.equals(pointer.id().toString()) ? null : id,
                message.metadata().key(),
                brokerId == null ? null : brokerId.toString().replace('\0', ' '),
                null);
    }

    /** The ending of any other message. */
    public static EndingRow of(MessageRow row, long dueMs, Fate fate, long atMs) {
        String id = row.delayId().toString();
        return new EndingRow(
                atMs,
                row.id(),
                row.destination(),
                dueMs,
                fate,
                !row.isOpen(),
                Names.given(row.name()),
                row.tag(),
                id.equals(row.id().toString()) ? null : id,
                row.readableMetadata().map(Metadata::key).orElse(null),
                null,
                fate == Fate.EXPIRED ? null : Operator.current().orElse(null));
    }

    static EndingRow read(Row row) throws SQLException {
        return new EndingRow(
                row.nextLong(),
                row.nextId(),
                row.nextLong(),
                row.nextLong(),
                FATES.get(row.nextInt()),
                row.nextInt() != 0,
                row.nextTextOrNull(),
                row.nextTextOrNull(),
                row.nextTextOrNull(),
                text(row.nextBytesOrNull()),
                row.nextTextOrNull(),
                row.nextTextOrNull());
    }

    private static @Nullable String text(byte @Nullable [] bytes) {
        return bytes == null ? null : new String(bytes, UTF_8);
    }

    /** A key is stored as bytes because it may hold a NUL. */
    Object[] values() {
        byte[] cutKey = key == null
                ? null
                : key.substring(0, Math.min(key.length(), Limits.MAX_LABEL_LENGTH))
                        .getBytes(UTF_8);
        return new Object[] {
            endedMs,
            id,
            destination,
            dueMs,
            FATES.indexOf(fate),
            attempted ? 1 : 0,
            name,
            tag,
            sourceId,
            cutKey,
            brokerId,
            operator
        };
    }

    /** @param givenName the name in full, which the row of a long one may lack */
    Ending present(Destination to, @Nullable String givenName) {
        return new Ending(
                DelayId.of(sourceId == null ? id.toString() : sourceId),
                givenName == null ? name : givenName,
                tag,
                to,
                key,
                Instant.ofEpochMilli(dueMs),
                fate,
                Instant.ofEpochMilli(endedMs),
                attempted,
                brokerId,
                operator);
    }
}
