package io.delaywheel.internal.tables;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.delaywheel.History;
import io.delaywheel.HistoryOffException;
import io.delaywheel.MessageQuery;
import io.delaywheel.internal.Checks;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.schema.Addition;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One page of history. It reads one page's worth through the most selective index, and the rest of the query filters that. */
public final class EndingSearch {

    private static final Pattern CURSOR = Pattern.compile("(\\d{1,18})_(.*)");
    private static final EndingTable.Key NEWEST = new EndingTable.Key(Long.MAX_VALUE, Ids.ZERO);
    private static final Comparator<EndingRow> NEWEST_FIRST = Comparator.comparingLong(EndingRow::endedMs)
            .thenComparing(row -> row.id().toString())
            .reversed();

    private final MessageQuery query;
    private final EndingTable.Key before;
    private final int size;

    /** @throws IllegalArgumentException if the query has no id, name or tag, or the cursor or size is bad */
    public EndingSearch(MessageQuery query, @Nullable String cursor, int size) {
        if (query.id() == null && query.name() == null && query.tag() == null) {
            throw new IllegalArgumentException("History is found by id, name or tag. Give one of them.");
        }
        this.query = query;
        this.before = cursor == null ? NEWEST : key(cursor);
        this.size = Checks.pageSize(size);
    }

    private static EndingTable.Key key(String cursor) {
        Matcher parts = CURSOR.matcher(cursor);
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    Text.quote(cursor) + " is not a cursor of history. Pass the one that the page before gave.");
        }
        return new EndingTable.Key(Long.parseLong(parts.group(1)), Ids.ofCursor(parts.group(2)));
    }

    /** Reads one page, or throws {@link HistoryOffException}. */
    public History run(Session session, Store store) {
        Duration wanted = store.settings().historyRetention();
        if (wanted != null && !wanted.isZero()) {
            store.compatibility().require(session, Addition.HISTORY);
        }
        HistoryRule rule = store.history().read(session);
        if (!rule.isOn()) {
            throw new HistoryOffException();
        }
        long oldestMs = rule.oldestMs(store.clock().freshNowMs(session));
        List<EndingRow> read = read(session, oldestMs).sorted(NEWEST_FIRST).toList();
        List<EndingRow> page = read.subList(0, Math.min(size, read.size()));
        Map<Long, Topics.Topic> topics =
                Topics.read(session, page.stream().map(EndingRow::destination).collect(toSet()));
        return new History(
                page.stream()
                        .filter(this::matches)
                        .map(row -> row.present(
                                requireNonNull(topics.get(row.destination())).to(), query.name()))
                        .toList(),
                read.size() > size
                        ? page.get(size - 1).endedMs() + "_"
                                + page.get(size - 1).id()
                        : null,
                Leases.allRecord(session) ? Instant.ofEpochMilli(Math.max(oldestMs, rule.sinceMs())) : null,
                Set.copyOf(rule.topics().values()));
    }

    private Stream<EndingRow> read(Session session, long oldestMs) {
        if (query.id() != null) {
            String id = query.id().toString();
            Stream<EndingRow> own = Ids.parse(id).stream()
                    .flatMap(uuid -> session
                            .query(
                                    "SELECT " + EndingRow.COLUMNS + " FROM delay_ending WHERE id = ?",
                                    EndingRow::read,
                                    uuid)
                            .stream())
                    .filter(row -> row.endedMs() >= oldestMs && row.endedMs() < before.endedMs());
            return Stream.concat(own, read(session, "source", "source_id", id, oldestMs));
        }
        if (query.name() != null) {
            return Names.shownAs(query.name()).stream().flatMap(name -> read(session, "name", "name", name, oldestMs));
        }
        return read(session, "tag", "tag", requireNonNull(query.tag()), oldestMs);
    }

    private Stream<EndingRow> read(Session session, String index, String column, String value, long oldestMs) {
        String sql = """
                SELECT %s FROM %s WHERE %s = ? AND ended >= ? AND ended <= ? AND (ended < ? OR id < ?) %s LIMIT ?""".formatted(
                        EndingRow.COLUMNS,
                        session.dialect().byIndex("delay_ending", "delay_ending_" + index),
                        column,
                        session.dialect().orderBy(column + " DESC", "ended DESC, id DESC"));
        return session
                .query(sql, EndingRow::read, value, oldestMs, before.endedMs(), before.endedMs(), before.id(), size + 1)
                .stream();
    }

    private boolean matches(EndingRow row) {
        Instant due = Instant.ofEpochMilli(row.dueMs());
        return (query.name() == null
                        || (row.name() != null && Names.shownAs(query.name()).contains(row.name())))
                && (query.tag() == null || query.tag().equals(row.tag()))
                && (query.to() == null || Topics.idOf(query.to()) == row.destination())
                && (query.dueFrom() == null || !due.isBefore(query.dueFrom()))
                && (query.dueBefore() == null || due.isBefore(query.dueBefore()));
    }
}
