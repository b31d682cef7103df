package io.delaywheel.store;

import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Due;
import io.delaywheel.Page;
import io.delaywheel.Payload;
import io.delaywheel.Receipt;
import io.delaywheel.RescheduleOutcome;
import io.delaywheel.Scheduler;
import io.delaywheel.StoredMessage;
import io.delaywheel.TagCancellation;
import io.delaywheel.internal.Checks;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Checks a caller's input, picks the transaction, and turns what it finds into outcomes. */
final class JdbcScheduler implements Scheduler {

    private final Store store;
    private final Sends sends;
    private final boolean independent;

    JdbcScheduler(Store store, Sends sends, boolean independent) {
        this.store = store;
        this.sends = sends;
        this.independent = independent;
    }

    @Override
    public Receipt schedule(DelayedMessage message) {
        sends.check(message);
        return run(session -> sends.send(session, message, store.clock().freshNowMs(session)));
    }

    @Override
    public List<Receipt> scheduleAll(List<DelayedMessage> messages) {
        messages.forEach(sends::check);
        return messages.isEmpty() ? List.of() : run(session -> session.allOrNothing(() -> sendAll(session, messages)));
    }

    private List<Receipt> sendAll(Session session, List<DelayedMessage> messages) {
        long nowMs = store.clock().freshNowMs(session);
        List<Receipt> receipts = new ArrayList<>(messages.size());
        List<MessageRow> unnamed = new ArrayList<>();
        for (DelayedMessage message : messages) {
            if (message.name() == null) {
                MessageRow row = sends.row(session, message, null, nowMs, nowMs);
                unnamed.add(row);
                receipts.add(Sends.receipt(row, Receipt.Outcome.CREATED));
            } else {
                receipts.add(sends.send(session, message, nowMs));
            }
        }
        sends.sendAll(
                session,
                messages.stream().filter(message -> message.name() == null).toList(),
                unnamed,
                nowMs);
        return receipts;
    }

    @Override
    public CancelOutcome cancel(DelayId id) {
        return run(session -> cancel(session, Lookups.lock(session, id)));
    }

    @Override
    public CancelOutcome cancel(String name) {
        Checks.label("name", name);
        return run(session -> cancel(session, lock(session, name)));
    }

    private CancelOutcome cancel(Session session, Optional<MessageRow> found) {
        if (found.isEmpty()) {
            return CancelOutcome.NOT_FOUND;
        }
        if (!found.get().isPending()) {
            return CancelOutcome.TOO_LATE;
        }
        sends.cancel(session, List.of(found.get()));
        return CancelOutcome.CANCELLED;
    }

    @Override
    public TagCancellation cancelTag(String tag) {
        Checks.label("tag", tag);
        return run(session -> Tags.cancel(session, sends, tag));
    }

    @Override
    public RescheduleOutcome reschedule(DelayId id, Due due, @Nullable Payload payload) {
        return reschedule(session -> Lookups.lock(session, id), due, payload);
    }

    @Override
    public RescheduleOutcome reschedule(String name, Due due, @Nullable Payload payload) {
        Checks.label("name", name);
        return reschedule(session -> lock(session, name), due, payload);
    }

    private RescheduleOutcome reschedule(
            Function<Session, Optional<MessageRow>> lock, Due due, @Nullable Payload payload) {
        return run(session -> {
            long nowMs = store.clock().freshNowMs(session);
            long dueMs = due.resolve(Instant.ofEpochMilli(nowMs)).toEpochMilli();
            Optional<MessageRow> found = lock.apply(session);
            if (found.isEmpty()) {
                return RescheduleOutcome.NOT_FOUND;
            }
            if (!found.get().isPending()) {
                return RescheduleOutcome.TOO_LATE;
            }
            sends.move(session, found.get(), dueMs, payload, nowMs);
            return RescheduleOutcome.RESCHEDULED;
        });
    }

    private static Optional<MessageRow> lock(Session session, String name) {
        return Lookups.lockHolder(session, name).or(() -> Lookups.formerHolder(session, name));
    }

    @Override
    public Optional<StoredMessage> find(DelayId id) {
        return run(session -> present(session, Lookups.find(session, id)));
    }

    @Override
    public Optional<StoredMessage> find(String name) {
        Checks.label("name", name);
        return run(session -> present(session, Lookups.find(session, name)));
    }

    private Optional<StoredMessage> present(Session session, Optional<MessageRow> found) {
        return found.map(
                row -> Lookups.present(session, store.catalog(), List.of(row)).get(0));
    }

    @Override
    public Optional<Payload> payload(DelayId id) {
        return run(session -> Lookups.find(session, id)
                .flatMap(row -> Messages.read(session, List.of(row.id())).values().stream()
                        .findFirst())
                .map(Messages.Whole::row)
                .map(row -> new Payload(row.payload(), store.catalog().schema(session, row.schemaId()))));
    }

    @Override
    public Page listTag(String tag, @Nullable String cursor, int size) {
        Checks.label("tag", tag);
        Checks.pageSize(size);
        UUID after = Ids.ofCursor(cursor);
        return run(session -> Lookups.page(session, store.catalog(), Tags.ids(session, tag, after, size + 1), size));
    }

    @Override
    public boolean joinsTransaction() {
        return !independent && store.database().hasCallersTransaction();
    }

    @Override
    public Scheduler independent() {
        return new JdbcScheduler(store, sends, true);
    }

    private <T> T run(Function<Session, T> work) {
        return independent ? store.database().alone(work) : store.database().joining(work);
    }
}
