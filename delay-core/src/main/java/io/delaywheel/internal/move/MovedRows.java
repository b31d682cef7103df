package io.delaywheel.internal.move;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.delaywheel.Destination;
import io.delaywheel.PayloadSchema;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.jdbc.Table;
import io.delaywheel.internal.schema.Addition;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.tables.Pointers;
import io.delaywheel.internal.tables.SeriesRow;
import io.delaywheel.internal.tables.SeriesTable;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.tables.Topics;
import io.delaywheel.internal.tables.UnreadableRowException;
import io.delaywheel.internal.wheel.Level;
import io.delaywheel.internal.wheel.Pointer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;

/** Some messages with all that they refer to, as one database has them and another can take them. */
final class MovedRows {
    private static final int MOST_MESSAGES = 1_000;
    private static final long MOST_BYTES = 8L * 1024 * 1024;

    private final List<UUID> ids = new ArrayList<>();
    private final List<MessageRow> described = new ArrayList<>();
    private final List<Object[]> messages;
    private final List<Object[]> parked;
    private final List<SeriesRow> series;
    private final Set<Destination> destinations = new HashSet<>();
    private final Set<PayloadSchema> schemas = new HashSet<>();

    /**
     * Reads the next batch, in the order of ids.
     *
     * @param target those that it has already are only to be deleted. A crash can bring deleted rows back, as in H2.
     */
    MovedRows(Session session, Store store, UUID after, Session target) {
        List<UUID> next = session.query(
                "SELECT id FROM delay_message WHERE id > ? ORDER BY id LIMIT ?", Row::nextId, after, MOST_MESSAGES);
        Map<UUID, MessageRow> rows = Messages.describe(session, next);
        Set<UUID> arrived = Messages.describe(target, next).keySet();
        long bytes = 0;
        for (int i = 0; i < next.size() && bytes < MOST_BYTES; i++) {
            MessageRow row = rows.get(next.get(i));
            if (row != null) {
                ids.add(row.id());
                if (!arrived.contains(row.id())) {
                    described.add(row);
                    bytes += row.bytes();
                }
            }
        }
        this.messages = read(session, MessageRow.TABLE, idsOf(described, row -> true));
        this.parked = read(session, Messages.PARKED, idsOf(described, MessageRow::isParked));
        this.series = List.copyOf(SeriesTable.read(session, idsOf(described, MessageRow::isSeries))
                .values());
        Topics.read(session, described.stream().map(MessageRow::destination).collect(toSet())).values().stream()
                .filter(topic -> !topic.lost())
                .forEach(topic -> destinations.add(topic.to()));
        described.stream()
                .map(MessageRow::schemaId)
                .filter(Objects::nonNull)
                .distinct()
                .forEach(id -> addSchema(session, store, id));
    }

    private static List<Object[]> read(Session session, Table table, List<UUID> ids) {
        return Messages.select(session, table.name(), table.join(", ", Table.Column::name), ids, "", table::read);
    }

    private void addSchema(Session session, Store store, UUID id) {
        try {
            schemas.add(requireNonNull(store.catalog().schema(session, id)));
        } catch (UnreadableRowException e) {
            // Its messages will be parked in the new wheel, as they would have been in the old.
        }
    }

    private static List<UUID> idsOf(Collection<MessageRow> rows, Predicate<MessageRow> which) {
        return rows.stream().filter(which).map(MessageRow::id).toList();
    }

    List<UUID> ids() {
        return ids;
    }

    void insert(Session session, Store store) {
        if (described.isEmpty()) {
            return;
        }
        destinations.forEach(to -> store.catalog().store(session, to));
        schemas.forEach(schema -> store.catalog().store(session, schema));
        session.dialect().insertRows(session, MessageRow.TABLE, messages);
        if (!parked.isEmpty()) {
            session.dialect().insertRows(session, Messages.PARKED, parked);
        }
        if (!series.isEmpty()) {
            store.compatibility().require(session, Addition.SERIES);
            SeriesTable.insert(session, series);
        }
        Pointers.place(session, pointers(described, store), store.clock().read(session));
    }

    /** They have not ended, so history says nothing of it. */
    static void delete(Session session, Store store, List<UUID> ids) {
        Collection<MessageRow> rows = Messages.describe(session, ids).values();
        List<Pointer> pointers = pointers(rows, store);
        Level.ALL.forEach(level -> Pointers.delete(session, level, pointers));
        Messages.unpark(session, idsOf(rows, MessageRow::isParked));
        SeriesTable.delete(session, idsOf(rows, MessageRow::isSeries));
        session.dialect().deleteIds(session, MessageRow.TABLE.name(), ids);
    }

    private static List<Pointer> pointers(Collection<MessageRow> rows, Store store) {
        return rows.stream()
                .filter(row -> !row.isParked() && !row.isSeries())
                .map(row -> row.pointer(store.shards()))
                .toList();
    }
}
