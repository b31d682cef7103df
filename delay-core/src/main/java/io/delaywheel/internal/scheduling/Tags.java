package io.delaywheel.internal.scheduling;

import io.delaywheel.StoredMessage;
import io.delaywheel.TagCancellation;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.ledger.Endings;
import io.delaywheel.internal.ledger.Entry;
import io.delaywheel.internal.ledger.Fate;
import io.delaywheel.internal.tables.Ids;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.wheel.Hashes;
import io.delaywheel.internal.wheel.Pointer;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lists and erases the messages of a tag. */
public final class Tags {

    private static final int BATCH = 1_000;

    private Tags() {}

    public static List<UUID> ids(Session session, String tag, UUID after, int limit) {
        return session.query(
                "SELECT id FROM delay_message WHERE tag = ? AND id > ? "
                        + session.dialect().orderBy("tag", "id") + " LIMIT ?",
                Row::nextId,
                tag,
                after,
                limit);
    }

    /** Reads neither payloads nor metadata, and keeps only counts from one batch to the next. */
    static TagCancellation cancel(Session session, Sends sends, int shards, String tag) {
        long cancelled = 0;
        long attempted = 0;
        List<UUID> ids = ids(session, tag, Ids.ZERO, BATCH);
        while (!ids.isEmpty()) {
            Map<StoredMessage.State, List<Pointer>> byState = lock(session, ids, shards);
            List<Pointer> pending = byState.getOrDefault(StoredMessage.State.PENDING, List.of());
            List<Pointer> underWay = byState.getOrDefault(StoredMessage.State.ATTEMPTED, List.of());
            List<Pointer> parked = byState.getOrDefault(StoredMessage.State.PARKED, List.of());
            sends.cancel(session, Fate.CANCELLED, pending);
            Endings.end(
                    session,
                    Fate.DISCARDED,
                    Stream.concat(
                                    underWay.stream().map(Entry::of),
                                    parked.stream().map(Entry::parked))
                            .toList());
            cancelled += pending.size();
            attempted += underWay.size() + parked.size();
            ids = ids(session, tag, ids.get(ids.size() - 1), BATCH);
        }
        return new TagCancellation(cancelled, attempted);
    }

    private static Map<StoredMessage.State, List<Pointer>> lock(Session session, List<UUID> ids, int shards) {
        Row.Reader<Map.Entry<StoredMessage.State, Pointer>> reader = row -> {
            StoredMessage.State state = MessageRow.stateOf(row.nextInt());
            long keyHash = row.nextLong();
            return Map.entry(
                    state,
                    new Pointer(
                            row.nextLong(),
                            Hashes.shard(keyHash, shards),
                            row.nextLong(),
                            row.nextId(),
                            row.nextInt(),
                            keyHash,
                            0));
        };
        return Messages.select(
                        session,
                        "delay_message",
                        "state, key_hash, destination, due, id, version",
                        ids,
                        "FOR UPDATE",
                        reader)
                .stream()
                .collect(Collectors.groupingBy(
                        Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
    }
}
