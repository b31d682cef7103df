package io.delaywheel.internal.series;

import io.delaywheel.internal.FirstTimes;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.ledger.Endings;
import io.delaywheel.internal.ledger.Entry;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.tables.SeriesRow;
import io.delaywheel.internal.tables.SeriesTable;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.tables.UnreadableRowException;
import io.delaywheel.internal.wheel.Pointer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One transaction of upkeep, for series whose rows it has locked. It waits for no other lock. */
public final class SeriesBatch {

    private static final Logger log = LoggerFactory.getLogger(SeriesBatch.class);
    private static final long MOST_BYTES = 4 * 1024 * 1024;
    private static final long UNREADABLE_WAIT_MS = 60_000;
    private static final FirstTimes WARNINGS = new FirstTimes();

    /**
     * What a batch did.
     *
     * @param cutShort whether series may be left for the next
     * @param wakeMs when the first of its series wants to be looked at again
     */
    public record Done(List<Pointer> added, boolean cutShort, long wakeMs) {

        public static final Done NOTHING = new Done(List.of(), false, Long.MAX_VALUE);
        public static final Done FAILED = new Done(List.of(), true, Long.MAX_VALUE);
    }

    private final Session session;
    private final Store store;
    private final long nowMs;
    private final List<Series> open = new ArrayList<>();
    private final List<SeriesRow> orphans = new ArrayList<>();

    public SeriesBatch(Session session, Store store, long nowMs) {
        this.session = session;
        this.store = store;
        this.nowMs = nowMs;
    }

    /**
     * Keeps as many of the series up as fit in one transaction.
     *
     * @param more whether further series may be waiting behind these
     */
    public Done run(List<SeriesRow> locked, boolean more, Consumer<Series> keepUp) {
        List<SeriesRow> rows = withinSize(locked);
        load(rows);
        open.forEach(keepUp);
        Set<UUID> over = Messages.lockFree(
                        session,
                        open.stream()
                                .filter(Series::isOver)
                                .map(series -> series.template().id())
                                .toList())
                .keySet();
        List<Pointer> added = SeriesWrites.update(session, store, open, nowMs);
        SeriesWrites.forget(session, List.copyOf(over));
        endOrphans();
        long wakeMs = open.stream()
                .filter(series -> !over.contains(series.template().id()))
                .map(Series::wakeMs)
                .filter(Objects::nonNull)
                .min(Long::compare)
                .orElse(Long.MAX_VALUE);
        return new Done(added, more || rows.size() < locked.size(), wakeMs);
    }

    /** Mostly their tag was cancelled, so they leave no history. */
    private void endOrphans() {
        Map<UUID, SeriesRow> byId = Messages.byId(orphans, SeriesRow::id);
        Endings.erase(
                session,
                Messages.lockFree(session, LockedSeries.outstanding(byId)).values().stream()
                        .filter(MessageRow::isPending)
                        .map(row -> Entry.of(row.pointer(store.shards())))
                        .toList());
        SeriesTable.delete(session, List.copyOf(byId.keySet()));
    }

    /** A series that catches up stores many occurrences at once. */
    private List<SeriesRow> withinSize(List<SeriesRow> locked) {
        long bytes = 0;
        int count = 0;
        while (count < locked.size() && bytes < MOST_BYTES) {
            SeriesRow row = locked.get(count++);
            bytes += (long) row.bytes() * (row.dueMs() != null && row.dueMs() < nowMs ? Series.MOST_STORED : 1);
        }
        return locked.subList(0, count);
    }

    private void load(List<SeriesRow> rows) {
        Map<UUID, SeriesRow> byId = Messages.byId(rows, SeriesRow::id);
        Map<UUID, MessageRow> templates = Messages.readAll(session, List.copyOf(byId.keySet()));
        Map<UUID, MessageRow> stored = Messages.describe(session, LockedSeries.outstanding(byId));
        Map<UUID, MessageRow> missed = Messages.lockFree(
                session,
                stored.values().stream()
                        .filter(row -> row.isPending() && row.hasExpired(nowMs))
                        .map(MessageRow::id)
                        .toList());
        stored.putAll(missed);
        for (SeriesRow row : rows) {
            MessageRow template = templates.get(row.id());
            if (template == null || !template.isSeries()) {

                log.warn(
                        "The message of the series {} is gone, so it ends. An instance without series has cancelled its tag, or discarded or retried it.",
                        row.id());
                orphans.add(row);
                continue;
            }
            try {
                open.add(new Series(template, row, LockedSeries.occurrences(row, stored, missed::containsKey), nowMs));
            } catch (UnreadableRowException e) {
                if (WARNINGS.isFirst(row.id())) {
                    log.warn("{}", e.getMessage());
                }
                SeriesTable.postpone(session, row.id(), nowMs + UNREADABLE_WAIT_MS);
            }
        }
    }
}
