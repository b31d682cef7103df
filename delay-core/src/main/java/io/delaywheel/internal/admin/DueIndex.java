package io.delaywheel.internal.admin;

import io.delaywheel.internal.jdbc.Chunks;
import io.delaywheel.internal.jdbc.Dialect;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.tables.Pointers;
import io.delaywheel.internal.wheel.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A part of the wheel whose index keeps each shard in due order: a coarse level, or one destination on the finest.
 *
 * @param destination the destination on the finest level; it means nothing on the others
 */
record DueIndex(Level level, long destination) {

    /** The coarse levels, coarsest first: a reader that follows the cascade may see a pointer twice, but misses none. */
    static final List<DueIndex> COARSE =
            List.of(new DueIndex(Level.DAYS, 0), new DueIndex(Level.HOURS, 0), new DueIndex(Level.MINUTES, 0));

    static DueIndex finest(long destination) {
        return new DueIndex(Level.SECONDS, destination);
    }

    static List<Integer> allShards(int shards) {
        return IntStream.range(0, shards).boxed().toList();
    }

    /** A query for the first rows of one shard that meet a condition on {@code p.due} and {@code p.id}. */
    String select(Dialect dialect, String columns, String condition) {
        boolean finest = level == Level.SECONDS;
        return "SELECT %s FROM %s WHERE %s AND %s %s LIMIT ?"
                .formatted(
                        columns,
                        dialect.byPrimaryKey(Pointers.table(level).name(), "p"),
                        finest ? "p.destination = ? AND p.shard = ?" : "p.shard = ?",
                        condition,
                        dialect.orderBy(finest ? "p.destination, p.shard" : "p.shard", "p.due, p.id, p.version"));
    }

    /**
     * Runs a query that is built around {@link #select} for each of the shards, in one statement.
     *
     * @param leading the arguments that come before those of the shard
     * @param trailing the arguments of the condition, then the limit
     */
    <T> List<T> query(
            Session session,
            String oneShard,
            List<Integer> shards,
            List<?> leading,
            List<?> trailing,
            Row.Reader<T> reader) {
        List<Object> arguments = new ArrayList<>();
        for (int shard : shards) {
            arguments.addAll(leading);
            if (level == Level.SECONDS) {
                arguments.add(destination);
            }
            arguments.add(shard);
            arguments.addAll(trailing);
        }
        return session.query(
                Chunks.repeat("(" + oneShard + ")", " UNION ALL ", shards.size()), reader, arguments.toArray());
    }
}
