package io.delaywheel.internal.admin;

import static java.util.Objects.requireNonNull;

import io.delaywheel.BulkChange;
import io.delaywheel.Destination;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.schema.Addition;
import io.delaywheel.internal.tables.BulkTable.Item;
import io.delaywheel.internal.tables.Ids;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.tables.SeriesTable;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.tables.Topics;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One batch of finding the messages of a bulk change. They come from its search, in due order. A redirect then takes
 * the parked messages, and last the series, whose new occurrences must not pass what is overdue.
 *
 * @param place where the next batch starts: a letter for the source, and its cursor; null after the last
 */
record BulkSelection(List<Item> items, @Nullable String place) {

    private static final String SEARCH = "m";

    private static final String PARKED = "p";
    private static final String SERIES = "s";
    private static final int BATCH = 2_000;

    static String start(BulkChange change) {
        return change instanceof BulkChange.Discard ? PARKED : SEARCH;
    }

    static BulkSelection read(Session session, Store store, BulkChange change, String place) {
        String cursor = place.length() == 1 ? null : place.substring(1);
        if (place.startsWith(SEARCH)) {
            return searched(session, store, change, cursor);
        }
        Destination from = requireNonNull(change.query().to());
        boolean parked = place.startsWith(PARKED);
        List<UUID> ids = parked
                ? ParkedMessages.ids(session, from, Ids.ofCursor(cursor), BATCH)
                : SeriesTable.ids(session, Ids.ofCursor(cursor), BATCH);
        String following = parked
                        && change instanceof BulkChange.Redirect
                        && store.compatibility().has(Addition.SERIES)
                ? SERIES
                : null;
        return new BulkSelection(
                Messages.describe(session, ids).values().stream()
                        .filter(row -> row.destination() == Topics.idOf(from))
                        .map(row -> new Item(row.id(), row.dueMs()))
                        .toList(),
                ids.size() < BATCH ? following : place.substring(0, 1) + ids.get(BATCH - 1));
    }

    private static BulkSelection searched(Session session, Store store, BulkChange change, @Nullable String cursor) {
        Search search = new Search(session, store, Thresholds.DEFAULTS.largeRows(), change.query(), BATCH);
        String next = search.page(cursor).next();
        long nowMs = store.clock().nowMs();
        String following = change instanceof BulkChange.Redirect ? PARKED : null;
        return new BulkSelection(
                search.hits().stream()
                        .filter(hit -> isFor(change, hit.row(), nowMs))
                        .map(hit -> new Item(hit.row().id(), hit.message().due().toEpochMilli()))
                        .toList(),
                next == null ? following : SEARCH + next);
    }

    private static boolean isFor(BulkChange change, MessageRow row, long nowMs) {
        if (change instanceof BulkChange.Redirect) {
            // Its series stores an occurrence anew that is not due yet.
            return !row.isPendingOccurrence() || row.dueMs() <= nowMs;
        }
        return change instanceof BulkChange.Cancel ? row.isOpen() : row.isPending() && !row.isPendingOccurrence();
    }
}
