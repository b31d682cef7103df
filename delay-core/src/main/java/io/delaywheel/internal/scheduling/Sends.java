package io.delaywheel.internal.scheduling;

import static java.util.Objects.requireNonNull;

import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.Due;
import io.delaywheel.Fate;
import io.delaywheel.IfPending;
import io.delaywheel.Metadata;
import io.delaywheel.NameInUseException;
import io.delaywheel.Payload;
import io.delaywheel.Receipt;
import io.delaywheel.internal.Schemas;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.ledger.Endings;
import io.delaywheel.internal.ledger.Entry;
import io.delaywheel.internal.series.LockedSeries;
import io.delaywheel.internal.tables.Ids;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.tables.Pointers;
import io.delaywheel.internal.tables.Store;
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
    private final SeriesSends series;

    /** @param nearlyDue hears of committed pointers that fall due before a poll would find them in time */
    Sends(Store store, DeliveryListener listener, Consumer<Pointer> nearlyDue) {
        this.store = store;
        this.listener = listener;
        this.nearlyDue = nearlyDue;
        this.series = new SeriesSends(store, this);
    }

    SeriesSends series() {
        return series;
    }

    /** Throws for what cannot be stored, before anything is. */
    void check(DelayedMessage message) {
        checkSize(message.size() + (message.repeat() == null ? 0 : SeriesSends.OCCURRENCE_BYTES));
        MessageRows.unspreadDueMs(message, store.clock().nowMs());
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
        while (!looksFree || !insert(session, message, row, nowMs)) {
            String taken = requireNonNull(name, "Only a name can clash");
            UUID lastReleased = released;
            MessageRow holder = lockHolder(session, message, taken)
                    .filter(seen -> !seen.id().equals(lastReleased))
                    .or(() -> fresh.isSeries()
                            ? NameLocking.of(session).lockLatestRow(session, taken)
                            : Lookups.lockLatestHolder(session, taken))
                    .orElse(null);
            looksFree = true;
            if (holder == null) {
                if (++unseenClashes == MAX_UNSEEN_CLASHES) {
                    throw new ConcurrencyFailureException("The name " + Text.quote(taken)
                            + " was taken by a transaction that this one cannot see. Run this transaction again.");
                }
                continue;
            }
            if (holder.isSeries()) {
                LockedSeries locked = new LockedSeries(session, List.of(holder.id()));
                Optional<Receipt> answer = locked.open(holder.id(), nowMs)
                        .flatMap(open -> series.meet(session, open, message, fresh, nowMs));
                if (answer.isPresent()) {
                    return answer.get();
                }
                outcome = series.end(session, locked, List.of(holder), Fate.REPLACED) > 0
                        ? Receipt.Outcome.REPLACED
                        : outcome;
            } else if (!holder.isPending()) {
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
                        () -> Arrays.equals(
                                Messages.readLocked(session, holder.id()).payload(), fresh.payload()));
            }
        }
        announce(session, message.to(), 1);
        return receipt(row, outcome);
    }

    private static Optional<MessageRow> lockHolder(Session session, DelayedMessage message, String name) {
        return message.ifPending() == IfPending.REPLACE
                        && message.repeat() == null
                        && NameLocking.of(session).replacesByName()
                ? Lookups.lockLatestHolder(session, name)
                : Lookups.lockHolder(session, name);
    }

    /** Stores the rows of messages that have no name. */
    void sendAll(Session session, List<DelayedMessage> messages, List<MessageRow> rows, long nowMs) {
        enter(session, messages, rows, nowMs);
        Messages.insert(session, rows);
    }

    /** Puts new single messages on the wheel, and has all announced. */
    void enter(Session session, List<DelayedMessage> messages, List<MessageRow> rows, long nowMs) {
        place(
                session,
                rows.stream()
                        .filter(row -> !row.isSeries())
                        .map(row -> row.pointer(store.shards()))
                        .toList(),
                nowMs);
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
        Endings.end(session, store, fate, pointers.stream().map(Entry::of).toList());
        announceCancelled(session, pointers.size());
    }

    void announceCancelled(Session session, int count) {
        if (count > 0) {
            session.afterCommit(() -> listener.cancelled(count));
        }
    }

    /** Throws for a payload that a stored message cannot get, and otherwise stores its schema. */
    @Nullable
    UUID checkReplacement(Session session, MessageRow row, Payload payload) {
        Schemas.check(payload.schema());
        Metadata metadata = row.decodeMetadata();
        checkSize(payload.size() + metadata.size() + (row.isSeries() ? SeriesSends.OCCURRENCE_BYTES : 0));
        if (payload.bytes() == null && metadata.key() == null) {
            throw new IllegalArgumentException("A null payload deletes a key of a compacted topic, but message "
                    + row.delayId() + " has no key. Give a payload.");
        }
        return store.catalog().store(session, payload.schema());
    }

    /** Moves a locked, pending message. */
    void move(Session session, MessageRow row, long dueMs, @Nullable Payload payload, long nowMs) {
        int version = row.version() + 1;
        long scheduledMs = dueMs < nowMs ? nowMs : row.scheduledMs();
        UUID schemaId = payload == null ? null : checkReplacement(session, row, payload);
        place(
                session,
                List.of(row.pointer(
                        store.shards(), dueMs, version, payload == null ? row.payloadSize() : payload.size())),
                nowMs);
        if (payload == null) {
            session.update(
                    "UPDATE delay_message SET due = ?, scheduled = ?, version = ? WHERE id = ?",
                    dueMs,
                    scheduledMs,
                    version,
                    row.id());
        } else {
            session.update(
                    "UPDATE delay_message SET due = ?, scheduled = ?, version = ?, schema_id = ?, payload = ? WHERE id = ?",
                    dueMs,
                    scheduledMs,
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
        return MessageRows.of(session, store, message, id, sourceId, nowMs, firstSentMs);
    }

    static Receipt receipt(MessageRow row, Receipt.Outcome outcome) {
        return new Receipt(row.delayId(), Instant.ofEpochMilli(row.dueMs()), outcome);
    }

    private boolean insert(Session session, DelayedMessage message, MessageRow row, long nowMs) {
        if (row.isSeries()) {
            boolean inserted = NameLocking.of(session).insertMessageRow(session, row);
            if (inserted) {
                series.start(session, List.of(message), List.of(row), nowMs);
            }
            return inserted;
        }
        Pointer pointer = row.pointer(store.shards());
        boolean inserted =
                NameLocking.of(session).insertMessage(session, row, Level.place(nowMs, row.dueMs()), pointer);
        if (inserted) {
            hint(session, List.of(pointer), nowMs);
        }
        return inserted;
    }

    void place(Session session, List<Pointer> pointers, long nowMs) {
        Pointers.place(session, pointers, nowMs);
        hint(session, pointers, nowMs);
    }

    void hint(Session session, List<Pointer> pointers, long nowMs) {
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
    static Receipt keep(MessageRow holder, MessageRow fresh, DelayedMessage message, BooleanSupplier samePayload) {
        if (message.ifPending() == IfPending.KEEP_IF_EQUAL) {
            requireEqual(holder, fresh, message, samePayload);
        }
        return receipt(holder, Receipt.Outcome.KEPT);
    }

    private static void requireEqual(
            MessageRow holder, MessageRow fresh, DelayedMessage message, BooleanSupplier samePayload) {
        String difference = null;
        if (fresh.isSeries()) {
            difference = "rule";
        } else if (holder.destination() != fresh.destination()) {
            difference = "destination";
        } else if (!Objects.equals(
                holder.decodeMetadata().key(), message.metadata().key())) {
            difference = "key";
        } else if (message.due() instanceof Due.At && fresh.dueMs() != holder.dueMs()) {
            difference = "due time";
        } else if (!samePayload.getAsBoolean()) {
            difference = "payload";
        }
        if (difference != null) {
            throw new NameInUseException(requireNonNull(message.name()), holder.delayId(), difference);
        }
    }
}
