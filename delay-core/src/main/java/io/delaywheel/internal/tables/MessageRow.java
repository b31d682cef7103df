package io.delaywheel.internal.tables;

import static java.util.Objects.requireNonNullElse;

import io.delaywheel.DelayId;
import io.delaywheel.Metadata;
import io.delaywheel.Payload;
import io.delaywheel.Repeat;
import io.delaywheel.StoredMessage;
import io.delaywheel.internal.calendar.Nominal;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Table;
import io.delaywheel.internal.wheel.Hashes;
import io.delaywheel.internal.wheel.Pointer;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A row of {@code delay_message}. Where it was read without its payload, {@link #payload()} is null. */
@SuppressWarnings("ArrayRecordComponent") // never compared, and too large to copy
public record MessageRow(
        UUID id,
        long destination,
        long dueMs,
        long keyHash,
        long scheduledMs,
        @Nullable Long expiresMs,
        int version,
        StoredMessage.State state,
        @Nullable String name,
        boolean holdsName,
        @Nullable String tag,
        @Nullable String sourceId,
        @Nullable UUID schemaId,
        byte @Nullable [] metadata,
        int payloadSize,
        byte @Nullable [] payload) {

    public static final Table TABLE = Table.of("delay_message", """
            id UUID, destination BIGINT, due BIGINT, key_hash BIGINT, scheduled BIGINT, expires_ms BIGINT, version INT,
            state INT, name TEXT, name_slot UUID, tag TEXT, source_id TEXT, schema_id UUID, metadata BYTEA, payload BYTEA""");

    private static final String COMMON = """
            id, destination, due, key_hash, scheduled, expires_ms, version, state, name, name_slot, tag, source_id,
            schema_id, metadata, OCTET_LENGTH(payload)""";

    public static final String WITH_PAYLOAD = COMMON + ", payload";
    public static final String WITHOUT_PAYLOAD = COMMON + ", NULL";

    /** The states, each at the index that stands for it in the table. */
    private static final List<StoredMessage.State> STATES =
            List.of(StoredMessage.State.PENDING, StoredMessage.State.ATTEMPTED, StoredMessage.State.PARKED);

    /**
     * The version of the row that holds a series' name, tag and message. Its state is parked and it has no pointer, so code
     * that knows no series never sends it, and never answers that it has cancelled it.
     */
    public static final int SERIES_VERSION = -2;

    public static boolean isState(int code) {
        return code >= 0 && code < STATES.size();
    }

    /** A code that is none of ours may hide an attempt, so it counts as one until a claim parks the row. */
    public static StoredMessage.State stateOf(int code) {
        return isState(code) ? STATES.get(code) : StoredMessage.State.ATTEMPTED;
    }

    public static int codeOf(StoredMessage.State state) {
        return STATES.indexOf(state);
    }

    public static MessageRow read(Row row) throws SQLException {
        return new MessageRow(
                row.nextId(),
                row.nextLong(),
                row.nextLong(),
                row.nextLong(),
                row.nextLong(),
                row.nextLongOrNull(),
                row.nextInt(),
                stateOf(row.nextInt()),
                Names.given(row.nextTextOrNull()),
                Ids.ZERO.equals(row.nextIdOrNull()),
                row.nextTextOrNull(),
                row.nextTextOrNull(),
                row.nextIdOrNull(),
                row.nextBytesOrNull(),
                row.nextInt(),
                row.nextBytesOrNull());
    }

    /** The id that users know. Where that is unreadable, it is the row's own, by which the message is found too. */
    public DelayId delayId() {
        return sourceDelayId().orElseGet(() -> DelayId.of(id.toString()));
    }

    /**
     * Checks the id that intake gave the message, if it did.
     *
     * @throws UnreadableRowException if it is no id
     */
    public void checkSourceId() {
        if (sourceId != null && sourceDelayId().isEmpty()) {
            throw unreadable("source_id", null);
        }
    }

    private Optional<DelayId> sourceDelayId() {
        try {
            return Optional.ofNullable(sourceId).map(DelayId::of);
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    /**
     * The key, properties and the like.
     *
     * @throws UnreadableRowException if they cannot be decoded
     */
    public Metadata decodeMetadata() {
        try {
            return Codec.decodeMetadata(metadata);
        } catch (RuntimeException e) {
            throw unreadable("metadata", e);
        }
    }

    /** As {@link #decodeMetadata}, for an operator, who must be able to see and remove any row. */
    public Optional<Metadata> readableMetadata() {
        try {
            return Optional.of(decodeMetadata());
        } catch (UnreadableRowException e) {
            return Optional.empty();
        }
    }

    private UnreadableRowException unreadable(String column, @Nullable Throwable cause) {
        return new UnreadableRowException(
                "The " + column + " of row " + id + " in delay_message cannot be decoded."
                        + " Mend the row and retry, or discard the message.",
                cause);
    }

    /** The pointer that leads to this version of the message. */
    public Pointer pointer(int shards) {
        return pointer(shards, dueMs, version, payloadSize);
    }

    public Pointer pointer(int shards, long dueMs, int version, int payloadSize) {
        return new Pointer(
                destination,
                Hashes.shard(keyHash, shards),
                dueMs,
                id,
                version,
                keyHash,
                bytes() - this.payloadSize + payloadSize);
    }

    /** The stored size of payload and metadata. */
    public int bytes() {
        return payloadSize + (metadata == null ? 0 : metadata.length);
    }

    /** This row with another payload. */
    public MessageRow withPayload(Payload next, @Nullable UUID nextSchemaId) {
        return new MessageRow(
                id,
                destination,
                dueMs,
                keyHash,
                scheduledMs,
                expiresMs,
                version,
                state,
                name,
                holdsName,
                tag,
                sourceId,
                nextSchemaId,
                metadata,
                next.size(),
                next.bytes());
    }

    public boolean isPending() {
        return state == StoredMessage.State.PENDING;
    }

    /** Whether it is no message of its own, but the one that a series repeats. */
    public boolean isSeries() {
        return version == SERIES_VERSION;
    }

    /** Whether a caller may still cancel, move or replace it. */
    public boolean isOpen() {
        return isPending() || isSeries();
    }

    /** When it could first have left, from which its lateness counts. Its due time may have been past when it was set. */
    public long readyMs() {
        return Math.max(dueMs, scheduledMs);
    }

    /** This row with another destination. */
    public MessageRow withDestination(long next) {
        return new MessageRow(
                id,
                next,
                dueMs,
                keyHash,
                scheduledMs,
                expiresMs,
                version,
                state,
                name,
                holdsName,
                tag,
                sourceId,
                schemaId,
                metadata,
                payloadSize,
                payload);
    }

    /** Whether a series has stored it. */
    public boolean isPendingOccurrence() {
        return isPending() && name != null && !holdsName;
    }

    /** Whether it is later than it allows. */
    public boolean hasExpired(long nowMs) {
        return expiresMs != null && nowMs - dueMs > expiresMs;
    }

    public boolean isParked() {
        return state == StoredMessage.State.PARKED && !isSeries();
    }

    /** A new occurrence of the series that this row, read with its payload, stands for. */
    public MessageRow occurrence(Nominal nominal, long dueMs, @Nullable Long expiresMs, long nowMs) {
        Map<String, String> properties = new LinkedHashMap<>();
        properties.put(Repeat.NOMINAL_PROPERTY, Long.toString(nominal.ms()));
        properties.put(Repeat.NUMBER_PROPERTY, Long.toString(nominal.number()));
        return new MessageRow(
                Ids.next(),
                destination,
                Math.max(0, dueMs),
                keyHash,
                nowMs,
                expiresMs,
                0,
                StoredMessage.State.PENDING,
                Names.ofOccurrence(requireNonNullElse(name, id.toString())),
                false,
                tag,
                null,
                schemaId,
                Codec.append(metadata, properties),
                payloadSize,
                payload);
    }

    /** The values of {@link #TABLE}'s columns. */
    public Object[] values() {
        UUID nameSlot = holdsName ? Ids.ZERO : name == null ? null : id;
        return new Object[] {
            id,
            destination,
            dueMs,
            keyHash,
            scheduledMs,
            expiresMs,
            version,
            codeOf(state),
            name,
            nameSlot,
            tag,
            sourceId,
            schemaId,
            metadata,
            payload
        };
    }
}
