package io.delaywheel.internal.tables;

import static java.util.Objects.requireNonNull;

import io.delaywheel.Destination;
import io.delaywheel.Metadata;
import io.delaywheel.Page;
import io.delaywheel.StoredMessage;
import io.delaywheel.internal.jdbc.Session;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;

/** Turns rows into what users see of messages. */
public final class StoredMessages {

    private StoredMessages() {}

    /** What users may know of messages. */
    public static List<StoredMessage> present(Session session, Catalog catalog, Collection<MessageRow> rows) {
        List<UUID> parked = rows.stream()
                .filter(row -> row.state() == StoredMessage.State.PARKED)
                .map(MessageRow::id)
                .toList();
        Map<UUID, String> reasons = new HashMap<>();
        Messages.select(
                        session,
                        "delay_parked",
                        "id, reason",
                        parked,
                        "",
                        row -> Map.entry(row.nextId(), row.nextText()))
                .forEach(entry -> reasons.put(entry.getKey(), entry.getValue()));
        Map<Long, Destination> destinations = destinations(session, catalog, rows);
        return rows.stream()
                .map(row -> new StoredMessage(
                        row.delayId(),
                        requireNonNull(destinations.get(row.destination())),
                        Instant.ofEpochMilli(row.dueMs()),
                        row.state(),
                        row.name(),
                        row.tag(),
                        row.readableMetadata().orElse(Metadata.NONE),
                        row.expiresMs() == null ? null : Duration.ofMillis(row.expiresMs()),
                        Instant.ofEpochMilli(row.scheduledMs()),
                        row.payloadSize(),
                        reasons.get(row.id())))
                .toList();
    }

    /** One destination is mostly in the catalog's memory. Several are read together. */
    private static Map<Long, Destination> destinations(Session session, Catalog catalog, Collection<MessageRow> rows) {
        List<Long> ids = rows.stream().map(MessageRow::destination).distinct().toList();
        return ids.size() == 1
                ? Map.of(ids.get(0), catalog.destination(session, ids.get(0)))
                : Topics.read(session, ids).values().stream()
                        .collect(Collectors.toMap(Topics.Topic::id, Topics.Topic::to));
    }

    /**
     * Reads one page of messages.
     *
     * @param ids the page's ids in order, and one more if another page follows
     */
    public static Page page(Session session, Catalog catalog, List<UUID> ids, int size) {
        List<UUID> shown = ids.subList(0, Math.min(size, ids.size()));
        Map<UUID, MessageRow> rows = Messages.describe(session, shown);
        return new Page(
                present(
                        session,
                        catalog,
                        shown.stream().map(rows::get).filter(Objects::nonNull).toList()),
                ids.size() > size ? ids.get(size - 1).toString() : null);
    }
}
