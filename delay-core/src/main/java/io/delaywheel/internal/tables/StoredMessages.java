package io.delaywheel.internal.tables;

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
        return rows.stream()
                .map(row -> new StoredMessage(
                        row.delayId(),
                        catalog.destination(session, row.destination()),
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
