package io.delaywheel.internal.series;

import static java.util.Objects.requireNonNull;

import io.delaywheel.Fate;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.ledger.Endings;
import io.delaywheel.internal.ledger.Entry;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.tables.SeriesRow;
import io.delaywheel.internal.tables.SeriesTable;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.tables.UnreadableRowException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Series as a caller holds them. The locks go from a series' message to its row and then to its pending occurrences.
 * Upkeep starts at the row and waits for nothing, so the two cannot deadlock.
 */
public final class LockedSeries {

    private final Session session;
    private final Map<UUID, SeriesRow> rows;
    private final Map<UUID, MessageRow> occurrences = new HashMap<>();

    /** @param ids series whose messages the session has locked */
    public LockedSeries(Session session, List<UUID> ids) {
        this.session = session;
        Set<UUID> inSnapshot = new HashSet<>(outstanding(SeriesTable.read(session, ids)));
        this.rows = SeriesTable.lock(session, ids);
        occurrences.putAll(Messages.describe(session, outstanding(rows)));
        // One that the caller's snapshot is too old for must be locked unseen. On MySQL, that would lock a gap for one
        // that is gone.
        List<UUID> wanted = outstanding(rows).stream()
                .filter(id -> occurrences.containsKey(id)
                        ? requireNonNull(occurrences.get(id)).isPending()
                        : !inSnapshot.contains(id))
                .toList();
        wanted.forEach(occurrences::remove);
        occurrences.putAll(Messages.lock(session, wanted));
    }

    static List<UUID> outstanding(Map<UUID, SeriesRow> rows) {
        return rows.values().stream()
                .flatMap(row -> row.outstandingIds().stream())
                .toList();
    }

    /** The occurrences of a series that are still stored. */
    static List<Series.Occurrence> occurrences(SeriesRow row, Map<UUID, MessageRow> stored, Predicate<UUID> locked) {
        List<Series.Occurrence> found = new ArrayList<>();
        for (SeriesRow.Outstanding one : row.outstanding()) {
            MessageRow message = stored.get(one.id());
            if (message != null) {
                found.add(new Series.Occurrence(one.progress(), message, message.isPending() && locked.test(one.id())));
            }
        }
        return found;
    }

    /**
     * A series to work on, unless it is over.
     *
     * @throws UnreadableRowException if its rule cannot be read
     */
    public Optional<Series> open(UUID id, long nowMs) {
        return Optional.ofNullable(rows.get(id))
                .filter(row -> !isOver(id))
                .map(row -> new Series(
                        Messages.readLocked(session, id), row, occurrences(row, occurrences, any -> true), nowMs));
    }

    /** Whether a series has nothing to come that has not been attempted. */
    public boolean isOver(UUID id) {
        SeriesRow row = rows.get(id);
        return row == null || (row.progress().hasEnded() && stored(id).noneMatch(MessageRow::isPending));
    }

    /** Whether an occurrence of a series has been attempted and is still stored. */
    public boolean hasAttempted(UUID id) {
        return stored(id).anyMatch(row -> !row.isPending());
    }

    /**
     * Ends series with their pending occurrences, and forgets those that were over.
     *
     * @return how many were not over
     */
    public int end(Store store, List<MessageRow> templates, Fate fate) {
        int shards = store.shards();
        long nowMs = store.clock().nowMs();
        List<Entry> entries = new ArrayList<>();
        List<UUID> over = new ArrayList<>();
        for (MessageRow template : templates) {
            if (isOver(template.id())) {
                over.add(template.id());
            } else {
                List<MessageRow> pending =
                        stored(template.id()).filter(MessageRow::isPending).toList();
                entries.add(Entry.series(
                        template.pointer(shards, nextDueMs(template, pending, nowMs), template.version(), 0)));
                pending.forEach(row -> entries.add(
                        row.dueMs() > nowMs ? Entry.takenBack(row.pointer(shards)) : Entry.of(row.pointer(shards))));
            }
        }
        SeriesWrites.forget(session, over);
        Endings.end(session, store, fate, entries);
        return templates.size() - over.size();
    }

    /** What history shows as the due time of a series. It needs no rule, since an unreadable series must end too. */
    private long nextDueMs(MessageRow template, List<MessageRow> pending, long nowMs) {
        SeriesRow row = requireNonNull(rows.get(template.id()));
        return pending.stream()
                .map(MessageRow::dueMs)
                .min(Long::compare)
                .or(() -> Optional.ofNullable(row.dueMs()))
                .orElseGet(() -> row.progress().hasEnded()
                        ? nowMs
                        : row.progress().nominal().ms());
    }

    private Stream<MessageRow> stored(UUID id) {
        return Stream.ofNullable(rows.get(id))
                .flatMap(row -> row.outstandingIds().stream())
                .map(occurrences::get)
                .filter(Objects::nonNull);
    }
}
