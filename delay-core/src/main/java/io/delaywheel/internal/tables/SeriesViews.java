package io.delaywheel.internal.tables;

import io.delaywheel.StoredSeries;
import io.delaywheel.internal.calendar.Timetable;
import io.delaywheel.internal.jdbc.Session;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** What users see of the series among some rows of {@code delay_message}. */
final class SeriesViews {

    private static final int TIMES_SHOWN = 5;

    private final Map<UUID, SeriesRow> series;
    private final Map<UUID, MessageRow> occurrences;
    private final long nowMs;

    SeriesViews(Session session, Collection<MessageRow> rows, long nowMs) {
        this.series = SeriesTable.read(
                session,
                rows.stream().filter(MessageRow::isSeries).map(MessageRow::id).toList());
        this.occurrences = Messages.describe(
                session,
                series.values().stream()
                        .flatMap(row -> row.outstandingIds().stream())
                        .toList());
        this.nowMs = nowMs;
    }

    /**
     * The series of a row, or nothing once it has no occurrence to come.
     *
     * @throws UnreadableRowException if its rule cannot be read
     */
    Optional<StoredSeries> of(MessageRow template) {
        SeriesRow row = series.get(template.id());
        if (row == null) {
            return Optional.empty();
        }
        Timetable timetable = row.definition().timetable(template, row.past());
        Stream<Instant> stored = row.outstandingIds().stream()
                .map(occurrences::get)
                .filter(occurrence -> occurrence != null && occurrence.isPending())
                .map(occurrence -> Instant.ofEpochMilli(occurrence.dueMs()));
        List<Instant> next = Stream.concat(
                        stored, timetable.dueTimes(timetable.again(row.progress()), TIMES_SHOWN).stream())
                .sorted()
                .limit(TIMES_SHOWN)
                .toList();
        boolean behind = row.dueMs() != null && row.dueMs() < nowMs - SeriesTable.BEHIND_MS;
        return next.isEmpty()
                ? Optional.empty()
                : Optional.of(new StoredSeries(
                        timetable.repeat(),
                        Duration.ofMillis(row.definition().spreadMs()),
                        row.paused(),
                        next,
                        behind));
    }
}
