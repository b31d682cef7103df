package io.delaywheel.internal.scheduling;

import static java.util.stream.Collectors.toSet;

import io.delaywheel.Fate;
import io.delaywheel.Scheduler;
import io.delaywheel.StoredMessage;
import io.delaywheel.TagCancellation;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.ledger.Endings;
import io.delaywheel.internal.ledger.Entry;
import io.delaywheel.internal.series.LockedSeries;
import io.delaywheel.internal.tables.EndingTable;
import io.delaywheel.internal.tables.Ids;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.wheel.Hashes;
import io.delaywheel.internal.wheel.Pointer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** Lists and erases the messages of a tag. */
public final class Tags {

    private static final Logger log = LoggerFactory.getLogger(Scheduler.class);
    private static final int BATCH = 1_000;
    private static final String LISTED = "AND (state <> 0 OR name_slot IS NULL OR name_slot <> id) ";

    private Tags() {}

    /** A message of a tag, with what orders it. */
    public record Timed(UUID id, long dueMs, boolean series) {}

    /** As {@link #listed}, with due times, and up to a last id if one is given. */
    public static List<Timed> timed(Session session, String tag, UUID after, @Nullable UUID last, int limit) {
        return session.query(
                "SELECT id, due, version FROM delay_message WHERE tag = ? AND id > ? "
                        + (last == null ? "" : "AND id <= ? ") + LISTED
                        + session.dialect().orderBy("tag", "id") + " LIMIT ?",
                row -> new Timed(row.nextId(), row.nextLong(), row.nextInt() == MessageRow.SERIES_VERSION),
                last == null ? new Object[] {tag, after, limit} : new Object[] {tag, after, last, limit});
    }

    /** The messages of a tag that users see, among which a series stands for its pending occurrences. Those are the only pending messages that do not hold their name. */
    public static List<UUID> listed(Session session, String tag, UUID after, int limit) {
        return ids(session, tag, LISTED, after, limit);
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
    static TagCancellation cancel(Session session, Store store, Sends sends, String tag) {
        int shards = store.shards();
        boolean hasHistory = store.history().read(session).exists();
        long cancelled = 0;
        long attempted = 0;
        List<UUID> ids = ids(session, tag, "", Ids.ZERO, BATCH);
        while (!ids.isEmpty()) {
            Map<StoredMessage.State, List<Pointer>> byState = lock(session, ids, shards);
            if (hasHistory) {
                eraseAfterCommit(session, store, ids, byState);
            }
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
            Endings.erase(
                    session,
                    Stream.of(
                                    pending.stream().map(Entry::of),
                                    underWay.stream().map(Entry::of),
                                    parked.stream().map(Entry::parked))
                            .flatMap(entries -> entries)
                            .toList());
            sends.announceCancelled(session, pending.size());
            cancelled += pending.size();
            attempted += underWay.size() + parked.size();
            ids = ids(session, tag, "", ids.get(ids.size() - 1), BATCH);
        }
        if (hasHistory) {
            EndingTable.eraseTag(session, tag);
        }
        return new TagCancellation(cancelled, attempted);
    }

    /** The ending of a message that has left since the caller's snapshot is hidden from the caller's transaction. */
    private static void eraseAfterCommit(
            Session session, Store store, List<UUID> seen, Map<StoredMessage.State, List<Pointer>> locked) {
        Set<UUID> present =
                locked.values().stream().flatMap(List::stream).map(Pointer::id).collect(toSet());
        List<UUID> gone = seen.stream().filter(id -> !present.contains(id)).toList();
        if (gone.isEmpty() || !session.isJoined()) {
            return;
        }
        session.afterCommit(() -> {
            try {
                var unused = store.database().alone(own -> {
                    EndingTable.erase(own, gone);
                    return true;
                });
            } catch (DataAccessException e) {
                log.warn(
                        "The history of messages that ended during a cancelTag was not erased. Repeat the call: {}",
                        Text.reason(e));
            }
        });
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
