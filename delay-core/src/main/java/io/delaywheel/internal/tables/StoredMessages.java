package io.delaywheel.internal.tables;

import static java.util.Objects.requireNonNull;

import io.delaywheel.Destination;
import io.delaywheel.Metadata;
import io.delaywheel.Page;
import io.delaywheel.StoredMessage;
import io.delaywheel.StoredSeries;
import io.delaywheel.internal.jdbc.Session;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns rows into what users see of messages. */
public final class StoredMessages {

    private StoredMessages() {}

    /** What users may know of messages, by their rows' ids and in their order. A series that has ended is left out. */
    public static Map<UUID, StoredMessage> present(Session session, Store store, Collection<MessageRow> rows) {
        List<UUID> parked =
                rows.stream().filter(MessageRow::isParked).map(MessageRow::id).toList();
        Map<UUID, String> reasons = new HashMap<>();
        Messages.select(
                        session,
                        "delay_parked",
                        "id, reason",
                        parked,
                        "",
                        row -> Map.entry(row.nextId(), row.nextText()))
                .forEach(entry -> reasons.put(entry.getKey(), entry.getValue()));
        Map<Long, Destination> destinations = destinations(session, store.catalog(), rows);
        SeriesViews series = new SeriesViews(session, rows, store.clock().nowMs());
        Map<UUID, StoredMessage> shown = new LinkedHashMap<>();
        for (MessageRow row : rows) {
            Destination to = requireNonNull(destinations.get(row.destination()));
            try {
                if (row.isSeries()) {
                    series.of(row).ifPresent(one -> shown.put(row.id(), present(row, to, null, one)));
                } else {
                    shown.put(row.id(), present(row, to, reasons.get(row.id()), null));
                }
            } catch (UnreadableRowException e) {
                shown.put(row.id(), present(row, to, e.getMessage(), null));
            }
        }
        return shown;
    }

    private static StoredMessage present(
            MessageRow row, Destination to, @Nullable String parkReason, @Nullable StoredSeries series) {
        return new StoredMessage(
                row.delayId(),
                to,
                series == null
                        ? Instant.ofEpochMilli(row.dueMs())
                        : series.next().get(0),
                series == null ? row.state() : StoredMessage.State.PENDING,
                row.name(),
                row.tag(),
                row.readableMetadata().orElse(Metadata.NONE),
                row.expiresMs() == null ? null : Duration.ofMillis(row.expiresMs()),
                Instant.ofEpochMilli(row.scheduledMs()),
                row.payloadSize(),
                parkReason,
                series);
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
    public static Page page(Session session, Store store, List<UUID> ids, int size) {
        List<UUID> shown = ids.subList(0, Math.min(size, ids.size()));
        Map<UUID, MessageRow> rows = Messages.describe(session, shown);
        return new Page(
                List.copyOf(present(
                                session,
                                store,
                                shown.stream()
                                        .map(rows::get)
                                        .filter(Objects::nonNull)
                                        .toList())
                        .values()),
                ids.size() > size ? ids.get(size - 1).toString() : null);
    }
}
