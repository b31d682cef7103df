package io.delaywheel.internal.scheduling;

import io.delaywheel.StoredMessage;
import io.delaywheel.TagCancellation;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.ledger.Endings;
import io.delaywheel.internal.ledger.Entry;
import io.delaywheel.internal.ledger.Fate;
import io.delaywheel.internal.series.LockedSeries;
import io.delaywheel.internal.tables.Ids;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.wheel.Hashes;
import io.delaywheel.internal.wheel.Pointer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lists and erases the messages of a tag. */
public final class Tags {

    private static final int BATCH = 1_000;

    private Tags() {}

    /** The messages of a tag that users see, among which a series stands for its pending occurrences. Those are the only pending messages that do not hold their name. */
    public static List<UUID> listed(Session session, String tag, UUID after, int limit) {
        return ids(session, tag, "AND (state <> 0 OR name_slot IS NULL OR name_slot <> id) ", after, limit);
    }

    private static List<UUID> ids(Session session, String tag, String condition, UUID after, int limit) {
        return session.query(
                "SELECT id FROM delay_message WHERE tag = ? AND id > ? " + condition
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
        List<UUID> ids = ids(session, tag, "", Ids.ZERO, BATCH);
        while (!ids.isEmpty()) {
            Map<StoredMessage.State, List<Pointer>> byState = lock(session, ids, shards);
            List<UUID> series = byState.getOrDefault(StoredMessage.State.PARKED, List.of()).stream()
                    .filter(pointer -> pointer.version() == MessageRow.SERIES_VERSION)
                    .map(Pointer::id)
                    .toList();
            if (!series.isEmpty()) {
                // Their pending occurrences go with them, and may be among these messages.
                cancelled += cancelSeries(session, sends, series, tag);
                Set<UUID> done = Set.copyOf(series);
                byState = lock(
                        session, ids.stream().filter(id -> !done.contains(id)).toList(), shards);
            }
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
            ids = ids(session, tag, "", ids.get(ids.size() - 1), BATCH);
        }
        return new TagCancellation(cancelled, attempted);
    }

    /** A series keeps its id when it is replaced, so it may have another tag by now. */
    private static int cancelSeries(Session session, Sends sends, List<UUID> locked, String tag) {
        List<MessageRow> rows = Messages.lock(session, locked).values().stream()
                .filter(row -> tag.equals(row.tag()))
                .toList();
        LockedSeries series =
                new LockedSeries(session, rows.stream().map(MessageRow::id).toList());
        return sends.series().end(session, series, rows, Fate.CANCELLED);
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
