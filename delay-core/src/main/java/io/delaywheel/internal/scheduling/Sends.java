package io.delaywheel.internal.scheduling;

import static java.util.Objects.requireNonNull;

import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.Due;
import io.delaywheel.IfPending;
import io.delaywheel.Metadata;
import io.delaywheel.NameInUseException;
import io.delaywheel.Payload;
import io.delaywheel.Receipt;
import io.delaywheel.StoredMessage;
import io.delaywheel.internal.Schemas;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.ledger.Endings;
import io.delaywheel.internal.ledger.Entry;
import io.delaywheel.internal.ledger.Fate;
import io.delaywheel.internal.tables.Codec;
import io.delaywheel.internal.tables.Ids;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.tables.Pointers;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.wheel.Hashes;
import io.delaywheel.internal.wheel.Level;
import io.delaywheel.internal.wheel.Pointer;
import io.delaywheel.spi.DeliveryListener;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.ConcurrencyFailureException;

/** Stores, replaces and moves messages in a caller's session. */
final class Sends {

    /** A holder may vanish between a clash and the look at it, but not time after time. */
    private static final int MAX_UNSEEN_CLASHES = 20;

    private final Store store;
    private final DeliveryListener listener;
    private final Consumer<Pointer> nearlyDue;

    /** @param nearlyDue hears of committed pointers that fall due before a poll would find them in time */
    Sends(Store store, DeliveryListener listener, Consumer<Pointer> nearlyDue) {
        this.store = store;
        this.listener = listener;
        this.nearlyDue = nearlyDue;
    }

    /** Throws for what cannot be stored, before anything is. */
    void check(DelayedMessage message) {
        checkSize(message.size());
        message.due().resolve(Instant.ofEpochMilli(store.clock().nowMs()));
    }

    private void checkSize(long bytes) {
        if (bytes > store.settings().maxMessageBytes()) {
            throw new IllegalArgumentException("The message has " + bytes + " bytes with its metadata; the limit is "
                    + store.settings().maxMessageBytes() + ". Send a reference to the data, or raise max-message-size"
                    + " together with the broker's maxMessageSize.");
        }
    }

    Receipt send(Session session, DelayedMessage message, long nowMs) {
        MessageRow fresh = row(session, message, null, nowMs, nowMs);
        String name = message.name();
        boolean looksFree = name == null
                || NameLocking.of(session).clashesAreHarmless()
                || Lookups.holder(session, name).isEmpty();
        MessageRow row = fresh;
        Receipt.Outcome outcome = Receipt.Outcome.CREATED;
        UUID released = null;
        int unseenClashes = 0;
        while (!looksFree || !insert(session, row, nowMs)) {
            String taken = requireNonNull(name, "Only a name can clash");
            UUID lastReleased = released;
            MessageRow holder = lockHolder(session, message, taken)
                    .filter(seen -> !seen.id().equals(lastReleased))
                    .or(() -> Lookups.lockLatestHolder(session, taken))
                    .orElse(null);
            looksFree = true;
            if (holder == null) {
                if (++unseenClashes == MAX_UNSEEN_CLASHES) {
                    throw new ConcurrencyFailureException("The name " + Text.quote(taken)
                            + " was taken by a transaction that this one cannot see. Run this transaction again.");
                }
                continue;
            }
            if (!holder.isPending()) {
                // A claim leaves the name in place, which spares it an index update. The next send moves it aside.
                Messages.set(session, "name_slot = id", List.of(holder.id()));
                released = holder.id();
            } else if (message.ifPending() == IfPending.REPLACE) {
                if (LongestWait.isOver(holder, message, nowMs) && LongestWait.letLeave(session, holder, taken)) {
                    released = holder.id();
                } else {
                    cancel(session, Fate.REPLACED, List.of(holder.pointer(store.shards())));
                    row = row(session, message, null, nowMs, holder.scheduledMs());
                    outcome = Receipt.Outcome.REPLACED;
                }
            } else {
                return keep(
                        holder,
                        fresh,
                        message,
                        nowMs,
                        () -> Arrays.equals(lockedPayload(session, holder), fresh.payload()));
            }
        }
        announce(session, message.to(), 1);
        return receipt(row, outcome);
    }

    private static Optional<MessageRow> lockHolder(Session session, DelayedMessage message, String name) {
        return message.ifPending() == IfPending.REPLACE
                        && NameLocking.of(session).replacesByName()
                ? Lookups.lockLatestHolder(session, name)
                : Lookups.lockHolder(session, name);
    }

    /** Stores the rows of messages that have no name. */
    void sendAll(Session session, List<DelayedMessage> messages, List<MessageRow> rows, long nowMs) {
        enter(session, messages, rows, nowMs);
        insertRows(session, rows);
    }

    /** Inserts rows that cannot clash, without their pointers. */
    void insertRows(Session session, List<MessageRow> rows) {
        if (!rows.isEmpty()) {
            session.dialect()
                    .insertRows(
                            session,
                            MessageRow.TABLE,
                            rows.stream().map(MessageRow::values).toList());
        }
    }

    /** Puts new messages on the wheel, and has them announced. */
    void enter(Session session, List<DelayedMessage> messages, List<MessageRow> rows, long nowMs) {
        place(session, rows.stream().map(row -> row.pointer(store.shards())).toList(), nowMs);
        messages.stream()
                .collect(Collectors.groupingBy(DelayedMessage::to, Collectors.counting()))
                .forEach((to, count) -> announce(session, to, count.intValue()));
    }

    /** Cancels a locked, pending message. */
    void cancel(Session session, MessageRow row) {
        cancel(session, Fate.CANCELLED, List.of(row.pointer(store.shards())));
    }

    /** Ends the locked, pending messages that pointers lead to. */
    void cancel(Session session, Fate fate, List<Pointer> pointers) {
        int count = pointers.size();
        if (count > 0) {
            Endings.end(session, fate, pointers.stream().map(Entry::of).toList());
            session.afterCommit(() -> listener.cancelled(count));
        }
    }

    /** Moves a locked, pending message. */
    void move(Session session, MessageRow row, long dueMs, @Nullable Payload payload, long nowMs) {
        int version = row.version() + 1;
        if (payload != null) {
            Schemas.check(payload.schema());
            Metadata metadata = row.decodeMetadata();
            checkSize(payload.size() + metadata.size());
            if (payload.bytes() == null && metadata.key() == null) {
                throw new IllegalArgumentException("A null payload deletes a key of a compacted topic, but message "
                        + row.delayId() + " has no key. Give a payload.");
            }
        }
        UUID schemaId = payload == null ? null : store.catalog().store(session, payload.schema());
        place(
                session,
                List.of(row.pointer(
                        store.shards(), dueMs, version, payload == null ? row.payloadSize() : payload.size())),
                nowMs);
        if (payload == null) {
            session.update("UPDATE delay_message SET due = ?, version = ? WHERE id = ?", dueMs, version, row.id());
        } else {
            session.update(
                    "UPDATE delay_message SET due = ?, version = ?, schema_id = ?, payload = ? WHERE id = ?",
                    dueMs,
                    version,
                    schemaId,
                    payload.bytes(),
                    row.id());
        }
        Pointers.markStale(session, List.of(row.pointer(store.shards())));
    }

    /** @param firstSentMs when the first message under this name was scheduled */
    MessageRow row(Session session, DelayedMessage message, @Nullable DelayId sourceId, long nowMs, long firstSentMs) {
        return row(session, message, Ids.next(), sourceId, nowMs, firstSentMs);
    }

    MessageRow row(
            Session session,
            DelayedMessage message,
            UUID id,
            @Nullable DelayId sourceId,
            long nowMs,
            long firstSentMs) {
        long dueMs = message.due().resolve(Instant.ofEpochMilli(nowMs)).toEpochMilli();
        if (message.longestWait() != null) {
            dueMs = Math.min(dueMs, firstSentMs + message.longestWait().toMillis());
        }
        return new MessageRow(
                id,
                store.catalog().store(session, message.to()),
                dueMs,
                Hashes.ofKey(message.metadata().key(), id),
                firstSentMs,
                message.expires() == null ? null : message.expires().toMillis(),
                0,
                StoredMessage.State.PENDING,
                message.name(),
                message.name() != null,
                message.tag(),
                sourceId == null ? null : sourceId.toString(),
                store.catalog().store(session, message.payload().schema()),
                Codec.encode(message.metadata()),
                message.payload().size(),
                message.payload().bytes());
    }

    static Receipt receipt(MessageRow row, Receipt.Outcome outcome) {
        return new Receipt(row.delayId(), Instant.ofEpochMilli(row.dueMs()), outcome);
    }

    private boolean insert(Session session, MessageRow row, long nowMs) {
        Pointer pointer = row.pointer(store.shards());
        boolean inserted =
                NameLocking.of(session).insertMessage(session, row, Level.place(nowMs, row.dueMs()), pointer);
        if (inserted) {
            hint(session, List.of(pointer), nowMs);
        }
        return inserted;
    }

    private void place(Session session, List<Pointer> pointers, long nowMs) {
        Pointers.place(session, pointers, nowMs);
        hint(session, pointers, nowMs);
    }

    private void hint(Session session, List<Pointer> pointers, long nowMs) {
        long soonMs = Level.MINUTES.earliestMs(nowMs);
        List<Pointer> soon =
                pointers.stream().filter(pointer -> pointer.dueMs() < soonMs).toList();
        if (!soon.isEmpty()) {
            session.afterCommit(() -> soon.forEach(nearlyDue));
        }
    }

    private void announce(Session session, Destination to, int count) {
        session.afterCommit(() -> listener.scheduled(to, count));
    }

    /** Answers a send that leaves the locked, pending holder of its name in place, or throws if the two must be equal. */
    static Receipt keep(
            MessageRow holder, MessageRow fresh, DelayedMessage message, long nowMs, BooleanSupplier samePayload) {
        if (message.ifPending() == IfPending.KEEP_IF_EQUAL) {
            requireEqual(holder, fresh, message, nowMs, samePayload);
        }
        return receipt(holder, Receipt.Outcome.KEPT);
    }

    private static void requireEqual(
            MessageRow holder, MessageRow fresh, DelayedMessage message, long nowMs, BooleanSupplier samePayload) {
        String difference = null;
        if (holder.destination() != fresh.destination()) {
            difference = "destination";
        } else if (!Objects.equals(
                holder.decodeMetadata().key(), message.metadata().key())) {
            difference = "key";
        } else if (message.due() instanceof Due.At at
                && at.resolve(Instant.ofEpochMilli(nowMs)).toEpochMilli() != holder.dueMs()) {
            difference = "due time";
        } else if (!samePayload.getAsBoolean()) {
            difference = "payload";
        }
        if (difference != null) {
            throw new NameInUseException(requireNonNull(message.name()), holder.delayId(), difference);
        }
    }

    /** A locking read, since the row may be newer than the caller's snapshot. */
    private static byte @Nullable [] lockedPayload(Session session, MessageRow row) {
        return session.first(
                        "SELECT " + MessageRow.WITH_PAYLOAD + " FROM delay_message WHERE id = ? FOR UPDATE",
                        MessageRow::read,
                        row.id())
                .orElseThrow()
                .payload();
    }
}
