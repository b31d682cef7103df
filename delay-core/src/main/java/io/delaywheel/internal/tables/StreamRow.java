package io.delaywheel.internal.tables;

import io.delaywheel.internal.jdbc.Chunks;
import io.delaywheel.internal.jdbc.Session;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.UUID;

/**
 * A row of {@code delay_stream}: the deduplicated stream of one destination and shard.
 *
 * @param stamps the last claim, in the order of its sequence ids
 */
public record StreamRow(long destination, int shard, String producer, long nextSequence, List<Stamp> stamps) {

    /** A stamp is stored as its id, version, partition and sequence id, big-endian. */
    private static final int STAMP_BYTES = 32;

    private static final int DESTINATIONS_PER_STATEMENT = 100;
    private static final String UPDATE =
            "UPDATE delay_stream SET producer = ?, next_sequence = ?, stamps = ? WHERE destination = ? AND shard = ?";

    /** The stamp of one version of a message. */
    public record Stamp(UUID id, int version, int partition, long sequence) {}

    /** The streams that exist among some shards of each destination. */
    public static List<StreamRow> read(Session session, Map<Long, Set<Integer>> shards) {
        List<StreamRow> rows = new ArrayList<>();
        for (List<Map.Entry<Long, Set<Integer>>> chunk :
                Chunks.of(List.copyOf(shards.entrySet()), DESTINATIONS_PER_STATEMENT)) {
            StringJoiner sql = new StringJoiner(" UNION ALL ");
            List<Object> arguments = new ArrayList<>();
            for (Map.Entry<Long, Set<Integer>> one : chunk) {
                sql.add("SELECT destination, shard, producer, next_sequence, stamps FROM delay_stream"
                        + " WHERE destination = ? AND shard IN ("
                        + Chunks.repeat("?", ", ", one.getValue().size()) + ")");
                arguments.add(one.getKey());
                arguments.addAll(one.getValue());
            }
            rows.addAll(session.query(
                    sql.toString(),
                    row -> new StreamRow(
                            row.nextLong(), row.nextInt(), row.nextText(), row.nextLong(), decode(row.nextBytes())),
                    arguments.toArray()));
        }
        return rows;
    }

    /** Stores rows that are there already. The caller holds the fence of their shards. */
    public static void update(Session session, List<StreamRow> rows) {
        if (!rows.isEmpty()) {
            session.batch(UPDATE, rows.stream().map(StreamRow::values).toList());
        }
    }

    /** Stores this row. The caller holds the shard's fence. */
    public void write(Session session) {
        if (session.update(UPDATE, values()) == 0) {
            session.update(
                    "INSERT INTO delay_stream (producer, next_sequence, stamps, destination, shard) VALUES (?, ?, ?, ?, ?)",
                    values());
        }
    }

    private Object[] values() {
        return new Object[] {producer, nextSequence, encode(), destination, shard};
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
