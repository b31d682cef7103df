package io.delaywheel.internal.admin;

import io.delaywheel.MessageQuery;
import io.delaywheel.Page;
import io.delaywheel.StoredMessage;
import io.delaywheel.internal.admin.DueScan.Position;
import io.delaywheel.internal.jdbc.Chunks;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.scheduling.Lookups;
import io.delaywheel.internal.tables.Ids;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.tables.StoredMessages;
import io.delaywheel.internal.tables.Topics;
import io.delaywheel.internal.wheel.Pointer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One page of a search. It follows the most selective index that the query allows, for a bounded number of strides. */
final class Search {

    private static final int STRIDES = 5;
    private static final int MESSAGES_PER_READ = 200;
    private static final int POINTERS_PER_SHARD = 32;

    /** The coarse levels have no index by destination, so most of what is read there is for others. */
    private static final int POINTERS_PER_SHARD_FILTERED = 200;

    private static final Instant LATEST = Instant.ofEpochMilli(Long.MAX_VALUE / 2);

    private final Session session;
    private final Store store;
    private final int largeRows;

    /** The destination is matched by its id, since a lost one has two names: its own, and its stand-in. */
    private final @Nullable Long destination;

    private final MessageQuery query;
    private final int size;
    private final List<Hit> found = new ArrayList<>();

    /** The cursor after the last message of a full page. */
    private @Nullable String afterFull;

    /** A message that matches, with its row. */
    record Hit(MessageRow row, StoredMessage message) {}

    Search(Session session, Store store, int largeRows, MessageQuery query, int size) {
        this.session = session;
        this.store = store;
        this.largeRows = largeRows;
        this.destination = query.to() == null ? null : Topics.idOf(query.to());
        this.query = new MessageQuery(query.id(), query.name(), query.tag(), null, query.dueFrom(), query.dueBefore());
        this.size = size;
    }

    /** What {@link #page} has found. */
    List<Hit> hits() {
        return found;
    }

    Page page(@Nullable String cursor) {
        String next;
        if (query.id() != null) {
            take(Lookups.find(session, query.id()).stream().toList(), row -> "");
            next = null;
        } else if (query.name() != null) {
            next = byName(query.name(), cursor);
        } else if (query.tag() != null) {
            next = byTag(new TagOrder(session, store, query.tag(), cursor));
        } else {
            next = byDue(cursor == null ? null : Position.of(cursor));
        }
        return new Page(found.stream().map(Hit::message).toList(), next);
    }

    /** The holder of the name comes first, then the attempted and parked messages that once held it. */
    private @Nullable String byName(String name, @Nullable String cursor) {
        String sql = "SELECT id FROM delay_message WHERE name = ? AND name_slot %s ? %s LIMIT ?"
                .formatted(cursor == null ? ">=" : ">", session.dialect().orderBy("name", "name_slot"));
        List<UUID> ids = session.query(sql, Row::nextId, name, Ids.ofCursor(cursor), MESSAGES_PER_READ);
        if (take(rows(ids), row -> (row.holdsName() ? Ids.ZERO : row.id()).toString())) {
            return afterFull;
        }
        return ids.size() < MESSAGES_PER_READ ? null : ids.get(ids.size() - 1).toString();
    }

    private @Nullable String byTag(TagOrder order) {
        for (List<UUID> ids :
                Chunks.of(order.next(Math.max(size + 1, 2 * STRIDES * MESSAGES_PER_READ)), MESSAGES_PER_READ)) {
            if (take(rows(ids), row -> order.cursorAfter(row.id()))) {
                return afterFull;
            }
        }
        return order.cursorAfterAll();
    }

    private @Nullable String byDue(@Nullable Position start) {
        Position after = start != null ? start : Position.before(millis(query.dueFrom(), Instant.EPOCH));
        for (int stride = 0; stride < STRIDES; stride++) {
            DueScan scan = new DueScan(session, store.shards(), after, millis(query.dueBefore(), LATEST));
            for (List<Pointer> some : Chunks.of(read(scan), MESSAGES_PER_READ)) {
                if (take(DueScan.live(session, some, false), row -> new Position(row.dueMs(), row.id()).cursor())) {
                    return afterFull;
                }
            }
            Position end = scan.end();
            if (end == null) {
                return null;
            }
            after = end;
        }
        return after.cursor();
    }

    private List<Pointer> read(DueScan scan) {
        if (destination != null) {
            long id = destination;
            DueIndex.COARSE.forEach(index -> scan.read(index, POINTERS_PER_SHARD_FILTERED));
            scan.read(DueIndex.finest(id), POINTERS_PER_SHARD);
            // The stride may end at the old pointer of a message that was redirected here.
            return scan.pointers().stream()
                    .filter(pointer ->
                            pointer.destination() == id || Position.of(pointer).equals(scan.end()))
                    .toList();
        }
        DueIndex.COARSE.forEach(index -> scan.read(index, POINTERS_PER_SHARD));
        DestinationRanges finest = DestinationRanges.ofFinest(session, largeRows);
        int parts = finest.ranges().size() + finest.large().size();
        int perShard = Math.max(4, POINTERS_PER_SHARD / Math.max(1, parts));
        finest.ranges().forEach(range -> scan.read(range, perShard * store.shards()));
        finest.large().forEach(id -> scan.read(DueIndex.finest(id), perShard));
        return scan.pointers();
    }

    /** Adds the rows that match to the page, and tells whether one of them no longer fitted. */
    private boolean take(List<MessageRow> rows, Function<MessageRow, String> cursor) {
        Map<UUID, StoredMessage> messages = StoredMessages.present(session, store, rows);
        for (MessageRow row : rows) {
            StoredMessage message = messages.get(row.id());
            if (message == null) {
                continue;
            }
            boolean repeated =
                    !found.isEmpty() && found.get(found.size() - 1).row().id().equals(row.id());
            boolean elsewhere = destination != null && destination != row.destination();
            if (query.matches(message) && !elsewhere && !repeated) {
                if (found.size() == size) {
                    return true;
                }
                found.add(new Hit(row, message));
                afterFull = cursor.apply(row);
            }
        }
        return false;
    }

    private List<MessageRow> rows(List<UUID> ids) {
        Map<UUID, MessageRow> rows = Messages.describe(session, ids);
        return ids.stream().map(rows::get).filter(Objects::nonNull).toList();
    }

    /** A bound of the range in whole milliseconds, within what a due time can be. */
    private static long millis(@Nullable Instant bound, Instant absent) {
        Instant given = bound == null ? absent : bound;
        if (given.isAfter(LATEST)) {
            return LATEST.toEpochMilli();
        }
        return given.isBefore(Instant.EPOCH) ? 0 : given.plusNanos(999_999).toEpochMilli();
    }
}
