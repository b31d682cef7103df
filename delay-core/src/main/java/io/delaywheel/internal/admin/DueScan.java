package io.delaywheel.internal.admin;

import io.delaywheel.StoredMessage;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.admin.DestinationRanges.Range;
import io.delaywheel.internal.jdbc.Chunks;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.tables.Ids;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.tables.Pointers;
import io.delaywheel.internal.wheel.Pointer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One stride through the pointers in due order, merged from the heads of every shard of some indexes. */
final class DueScan {

    /** A place in the order of due time and id. */
    record Position(long dueMs, UUID id) {
        private static final Pattern CURSOR = Pattern.compile("(\\d{1,18})_(.*)");

        /** The order of the indexes, in which ids go by their bytes. */
        static final Comparator<Position> ORDER = Comparator.comparingLong(Position::dueMs)
                .thenComparing(place -> place.id().getMostSignificantBits(), Long::compareUnsigned)
                .thenComparing(place -> place.id().getLeastSignificantBits(), Long::compareUnsigned);

        static Position of(String cursor) {
            Matcher parts = CURSOR.matcher(cursor);
            if (!parts.matches()) {
                throw new IllegalArgumentException(Text.quote(cursor)
                        + " is not a cursor of this search. Pass the one that the page before gave.");
            }
            return new Position(Long.parseLong(parts.group(1)), Ids.ofCursor(parts.group(2)));
        }

        String cursor() {
            return dueMs + "_" + id;
        }

        static Position of(Pointer pointer) {
            return new Position(pointer.dueMs(), pointer.id());
        }

        /** The place before everything that is due at a time. */
        static Position before(long dueMs) {
            return new Position(dueMs, Ids.ZERO);
        }
    }

    private static final int CLOSER_LOOK = 32;

    /** How deep to look in each shard for a pointer that is not stale: first a glance, then a closer look. */
    private static final List<Integer> DEPTHS = List.of(1, CLOSER_LOOK);

    private final Session session;
    private final List<Integer> shards;
    private final Position after;
    private final long beforeMs;
    private final NavigableSet<Pointer> seen = new TreeSet<>(Pointer.ORDER);

    /** The earliest pointer at which the reading of a shard was cut. Beyond it, pointers may be missing. */
    private @Nullable Pointer horizon;

    DueScan(Session session, int shards, Position after, long beforeMs) {
        this.session = session;
        this.shards = DueIndex.allShards(shards);
        this.after = after;
        this.beforeMs = beforeMs;
    }

    /** Takes in the next pointers of each shard of an index. */
    DueScan read(DueIndex index, int perShard) {
        if (after.id().equals(Ids.ZERO)) {
            read(index, "p.due >= ? AND p.due < ?", List.of(after.dueMs(), beforeMs, perShard), perShard);
        } else if (after.dueMs() < beforeMs) {
            // With an OR, the database would pass again over all earlier ids of a crowded due time.
            read(index, "p.due = ? AND p.id > ?", List.of(after.dueMs(), after.id(), perShard), perShard);
            read(index, "p.due > ? AND p.due < ?", List.of(after.dueMs(), beforeMs, perShard), perShard);
        }
        return this;
    }

    /** Takes in the next pointers of a range of small destinations on the finest level, by sorting all that they have. */
    void read(Range range, int limit) {
        String sql = """
                SELECT %s FROM %s
                WHERE p.destination BETWEEN ? AND ? AND (p.due > ? OR (p.due = ? AND p.id > ?)) AND p.due < ?
                ORDER BY due, id, version LIMIT ?""".formatted(Pointers.COLUMNS, DestinationRanges.finestTable(session));
        List<Pointer> pointers = session.query(
                sql,
                Pointers::read,
                range.first(),
                range.last(),
                after.dueMs(),
                after.dueMs(),
                after.id(),
                beforeMs,
                limit);
        seen.addAll(pointers);
        noteCut(pointers, limit);
    }

    /** The pointers that follow the start without a gap, in order. */
    List<Pointer> pointers() {
        return List.copyOf(horizon == null ? seen : seen.headSet(horizon, true));
    }

    /** Where the next stride starts, or null if this one reached the end. */
    @Nullable
    Position end() {
        return horizon == null ? null : Position.of(horizon);
    }

    /** Since when the earliest overdue messages of an index could have left. A stale pointer is not late. */
    static @Nullable Instant oldestOverdue(Session session, int shards, DueIndex index, long nowMs) {
        Position after = Position.before(0);
        for (int depth : DEPTHS) {
            DueScan scan = new DueScan(session, shards, after, nowMs).read(index, depth);
            for (List<Pointer> some : Chunks.of(scan.pointers(), 200)) {
                List<MessageRow> live = live(session, some, true);
                if (!live.isEmpty()) {
                    MessageRow first = live.get(0);
                    // One that was given a past time may stand before others that have waited longer.
                    List<MessageRow> others =
                            first.readyMs() == first.dueMs() ? List.of() : firstOverdue(session, shards, index, nowMs);
                    return Instant.ofEpochMilli(others.stream()
                            .mapToLong(MessageRow::readyMs)
                            .reduce(Math.min(nowMs, first.readyMs()), Math::min));
                }
            }
            Position end = scan.end();
            if (end == null) {
                return null;
            }
            after = end;
        }
        // Nothing but stale pointers so far: whatever waits behind them is no older than this.
        return Instant.ofEpochMilli(after.dueMs());
    }

    /** The first overdue messages of each shard of an index. */
    static List<MessageRow> firstOverdue(Session session, int shards, DueIndex index, long nowMs) {
        return live(
                session,
                List.copyOf(new DueScan(session, shards, Position.before(0), nowMs).read(index, CLOSER_LOOK).seen),
                true);
    }

    /**
     * The messages that pointers still lead to, once for each pointer and in their order.
     *
     * @param sameDestination whether to leave out those that were redirected
     */
    static List<MessageRow> live(Session session, List<Pointer> pointers, boolean sameDestination) {
        Map<UUID, MessageRow> rows = Messages.describe(
                session, pointers.stream().map(Pointer::id).distinct().toList());
        List<MessageRow> live = new ArrayList<>();
        for (Pointer pointer : pointers) {
            MessageRow row = rows.get(pointer.id());
            // By due time, not version: a stride may end between two versions that have the same due time.
            if (row != null
                    && row.dueMs() == pointer.dueMs()
                    && (!sameDestination || row.destination() == pointer.destination())
                    && row.state() != StoredMessage.State.PARKED) {
                live.add(row);
            }
        }
        return live;
    }

    private void read(DueIndex index, String condition, List<?> arguments, int limit) {
        String sql = index.select(session.dialect(), Pointers.COLUMNS, condition);
        List<Pointer> pointers = index.query(session, sql, shards, List.of(), arguments, Pointers::read);
        seen.addAll(pointers);
        pointers.stream()
                .collect(Collectors.groupingBy(Pointer::shard))
                .values()
                .forEach(shard -> noteCut(shard, limit));
    }

    private void noteCut(List<Pointer> read, int limit) {
        if (read.size() == limit) {
            Pointer last = Collections.max(read, Pointer.ORDER);
            if (horizon == null || Pointer.ORDER.compare(last, horizon) < 0) {
                horizon = last;
            }
        }
    }
}
