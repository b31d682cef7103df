package io.delaywheel.internal.tables;

import io.delaywheel.internal.jdbc.Chunks;
import io.delaywheel.internal.jdbc.Session;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;

/**
 * A row of {@code delay_stream}: the deduplicated stream of one destination and shard.
 *
 * @param stamps the last claim, in the order of its sequence ids
 */
public record StreamRow(long destination, int shard, String producer, long nextSequence, List<Stamp> stamps) {

    /** A stamp is stored as its id, version, partition and sequence id, big-endian. */
    private static final int STAMP_BYTES = 32;

    /** The stamp of one version of a message. */
    public record Stamp(UUID id, int version, int partition, long sequence) {}

    /** The streams of a destination that exist among the shards. */
    public static List<StreamRow> read(Session session, long destination, Collection<Integer> shards) {
        List<Object> arguments = new ArrayList<>(shards);
        arguments.add(destination);
        return session.query(
                "SELECT shard, producer, next_sequence, stamps FROM delay_stream WHERE shard IN ("
                        + Chunks.repeat("?", ", ", shards.size()) + ") AND destination = ?",
                row -> new StreamRow(
                        destination, row.nextInt(), row.nextText(), row.nextLong(), decode(row.nextBytes())),
                arguments.toArray());
    }

    /** Stores this row. The caller holds the shard's fence. */
    public void write(Session session) {
        Object[] values = {producer, nextSequence, encode(), destination, shard};
        if (session.update(
                        "UPDATE delay_stream SET producer = ?, next_sequence = ?, stamps = ? WHERE destination = ? AND shard = ?",
                        values)
                == 0) {
            session.update(
                    "INSERT INTO delay_stream (producer, next_sequence, stamps, destination, shard) VALUES (?, ?, ?, ?, ?)",
                    values);
        }
    }

    private byte[] encode() {
        ByteBuffer out = ByteBuffer.allocate(stamps.size() * STAMP_BYTES);
        for (Stamp stamp : stamps) {
            out.putLong(stamp.id().getMostSignificantBits()).putLong(stamp.id().getLeastSignificantBits());
            out.putInt(stamp.version()).putInt(stamp.partition()).putLong(stamp.sequence());
        }
        return out.array();
    }

    private static List<Stamp> decode(byte[] stored) {
        List<Stamp> stamps = new ArrayList<>();
        ByteBuffer in = ByteBuffer.wrap(stored);
        while (in.hasRemaining()) {
            stamps.add(new Stamp(new UUID(in.getLong(), in.getLong()), in.getInt(), in.getInt(), in.getLong()));
        }
        return stamps;
    }
}
