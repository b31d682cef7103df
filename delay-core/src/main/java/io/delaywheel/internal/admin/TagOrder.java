package io.delaywheel.internal.admin;

import static java.util.Objects.requireNonNull;

import io.delaywheel.StoredMessage;
import io.delaywheel.internal.admin.DueScan.Position;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.scheduling.Tags;
import io.delaywheel.internal.tables.Ids;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.tables.StoredMessages;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The messages of a tag in due order. Its index is by id, so a run of ids is read and sorted for each page. A cursor
 * is the id after which the run starts and, behind dots, the place within it and its last id. Were that not fixed, the run
 * would reach further as messages leave, and pass over those that are due before the place.
 */
final class TagOrder {

    private static final int RUN = 20_000;

    /** Further series go by their first time, since each needs its rule worked out. */
    private static final int MOST_SERIES = 1_000;

    private final UUID runAfter;
    private final @Nullable UUID nextRunAfter;
    private final List<Position> ahead;
    private final Map<UUID, Position> given = new HashMap<>();

    TagOrder(Session session, Store store, String tag, @Nullable String cursor) {
        String[] parts = cursor == null ? new String[] {Ids.ZERO.toString()} : cursor.split("\\.", 3);
        Position after = parts.length == 1 ? Position.before(-1) : Position.of(parts[1]);
        this.runAfter = Ids.ofCursor(parts[0]);
        UUID last = parts.length < 3 ? null : Ids.ofCursor(parts[2]);
        // A run gains the messages whose transactions commit late.
        int most = last == null ? RUN : 2 * RUN;
        List<Tags.Timed> run = Tags.timed(session, tag, runAfter, last, most);
        this.nextRunAfter = run.size() < most ? last : run.get(most - 1).id();
        List<UUID> ofSeries = run.stream()
                .filter(Tags.Timed::series)
                .map(Tags.Timed::id)
                .limit(MOST_SERIES)
                .toList();
        Map<UUID, StoredMessage> series = StoredMessages.present(
                session, store, Messages.describe(session, ofSeries).values());
        this.ahead = run.stream()
                .map(one -> new Position(
                        series.containsKey(one.id())
                                ? requireNonNull(series.get(one.id())).due().toEpochMilli()
                                : one.dueMs(),
                        one.id()))
                .filter(place -> Position.ORDER.compare(place, after) > 0)
                .sorted(Position.ORDER)
                .toList();
    }

    /** The first ids behind the cursor. */
    List<UUID> next(int limit) {
        List<Position> places = ahead.subList(0, Math.min(limit, ahead.size()));
        places.forEach(place -> given.put(place.id(), place));
        return places.stream().map(Position::id).toList();
    }

    String cursorAfter(UUID id) {
        return runAfter + "." + requireNonNull(given.get(id)).cursor()
                + (nextRunAfter == null ? "" : "." + nextRunAfter);
    }

    /** The cursor behind all that {@link #next} gave, or null if nothing follows. */
    @Nullable
    String cursorAfterAll() {
        if (given.size() < ahead.size()) {
            return cursorAfter(ahead.get(given.size() - 1).id());
        }
        return nextRunAfter == null ? null : nextRunAfter.toString();
    }
}
