package io.delaywheel.internal.scheduling;

import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Due;
import io.delaywheel.History;
import io.delaywheel.MessageQuery;
import io.delaywheel.Page;
import io.delaywheel.Payload;
import io.delaywheel.Receipt;
import io.delaywheel.RescheduleOutcome;
import io.delaywheel.Scheduler;
import io.delaywheel.StoredMessage;
import io.delaywheel.TagCancellation;
import io.delaywheel.internal.Checks;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.tables.EndingSearch;
import io.delaywheel.internal.tables.Ids;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.tables.Names;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.tables.StoredMessages;
import io.delaywheel.internal.wheel.Pointer;
import io.delaywheel.spi.DeliveryListener;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.transaction.IllegalTransactionStateException;

/** Checks a caller's input, picks the transaction, and turns what it finds into outcomes. */
public final class JdbcScheduler implements Scheduler {

    private static final Logger log = LoggerFactory.getLogger(Scheduler.class);

    /** The wheel's own ids are version 7 UUIDs, and intake's are Pulsar's message ids. */
    private static final Pattern ID_TEXT =
            Pattern.compile("\\p{XDigit}{8}-\\p{XDigit}{4}-7[-\\p{XDigit}]{21}|\\d+:\\d+:-?\\d.*");

    private final Store store;
    private final Sends sends;
    private final Transactions transactions;

    /** How calls relate to the caller's transaction. */
    private enum Transactions {
        JOIN,
        /** As {@link #JOIN}, and a send with none to join is refused. */
        REQUIRE,
        IGNORE
    }

    /**
     * The callers' side of a wheel.
     *
     * @param nearlyDue hears of committed pointers that fall due before a poll would find them in time
     * @param requireTransaction whether a send with no transaction to join is refused
     */
    public JdbcScheduler(
            Store store, DeliveryListener listener, Consumer<Pointer> nearlyDue, boolean requireTransaction) {
        this(
                store,
                new Sends(store, listener, nearlyDue),
                requireTransaction ? Transactions.REQUIRE : Transactions.JOIN);
    }

    private JdbcScheduler(Store store, Sends sends, Transactions transactions) {
        this.store = store;
        this.sends = sends;
        this.transactions = transactions;
    }

    @Override
    public Receipt schedule(DelayedMessage message) {
        sends.check(message);
        return runSend(session -> sends.send(session, message, store.clock().freshNowMs(session)));
    }

    @Override
    public List<Receipt> scheduleAll(List<DelayedMessage> messages) {
        messages.forEach(sends::check);
        return messages.isEmpty()
                ? List.of()
                : runSend(session -> session.allOrNothing(() -> sendAll(session, messages)));
    }

    private List<Receipt> sendAll(Session session, List<DelayedMessage> messages) {
        return new BulkSend(session, sends, store.shards(), store.clock().freshNowMs(session)).send(messages);
    }

    @Override
    public CancelOutcome cancel(DelayId id) {
        return run(session -> cancel(session, Lookups.lock(session, id)));
    }

    @Override
    public CancelOutcome cancel(String name) {
        Checks.label("name", name);
        return run(session -> {
            CancelOutcome outcome = cancel(session, lock(session, name));
            CancelOutcome leaving = cancel(session, Lookups.lockHolder(session, Names.leaving(name)));
            return outcome == CancelOutcome.NOT_FOUND ? leaving : outcome;
        });
    }

    private CancelOutcome cancel(Session session, Optional<MessageRow> found) {
        if (found.isEmpty()) {
            return CancelOutcome.NOT_FOUND;
        }
        if (found.get().isSeries()) {
            return sends.series().cancel(session, found.get());
        }
        if (!found.get().isPending()) {
            return CancelOutcome.TOO_LATE;
        }
        sends.cancel(session, found.get());
        return CancelOutcome.CANCELLED;
    }

    @Override
    public TagCancellation cancelTag(String tag) {
        Checks.label("tag", tag);
        return run(session -> Tags.cancel(session, store, sends, tag));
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
            if (found.get().isSeries()) {
                return sends.series().move(session, found.get(), dueMs, payload, nowMs);
            }
            if (!found.get().isPending()) {
                return RescheduleOutcome.TOO_LATE;
            }
            sends.move(session, found.get(), dueMs, payload, nowMs);
            return RescheduleOutcome.RESCHEDULED;
        });
    }

    private static Optional<MessageRow> lock(Session session, String name) {
        return warnIfId(session, name, Lookups.lockByName(session, name));
    }

    /** NOT_FOUND reads as "delivered", which would mislead a caller who gave an id's text for a name. */
    private static Optional<MessageRow> warnIfId(Session session, String name, Optional<MessageRow> found) {
        if (found.isEmpty()
                && ID_TEXT.matcher(name).matches()
                && Lookups.find(session, DelayId.of(name)).isPresent()) {
            log.warn(
                    "No message has the name {}, but one has that id, and is left as it is. A String is taken for a"
                            + " name: pass DelayId.of(text).",
                    Text.quote(name));
        }
        return found;
    }

    @Override
    public Optional<StoredMessage> find(DelayId id) {
        return run(session -> present(session, Lookups.find(session, id)));
    }

    @Override
    public Optional<StoredMessage> find(String name) {
        Checks.label("name", name);
        return run(session -> present(session, warnIfId(session, name, Lookups.find(session, name))));
    }

    private Optional<StoredMessage> present(Session session, Optional<MessageRow> found) {
        return found.map(
                row -> StoredMessages.present(session, store, List.of(row)).get(row.id()));
    }

    @Override
    public Optional<Payload> payload(DelayId id) {
        return run(session -> Lookups.find(session, id)
                .flatMap(row -> Messages.read(session, row.id()))
                .map(row -> new Payload(row.payload(), store.catalog().schema(session, row.schemaId()))));
    }

    @Override
    public Page listTag(String tag, @Nullable String cursor, int size) {
        Checks.label("tag", tag);
        Checks.pageSize(size);
        UUID after = Ids.ofCursor(cursor);
        return run(session -> StoredMessages.page(session, store, Tags.listed(session, tag, after, size + 1), size));
    }

    @Override
    public History history(MessageQuery query, @Nullable String cursor, int size) {
        EndingSearch search = new EndingSearch(query, cursor, size);
        return run(session -> search.run(session, store));
    }

    @Override
    public boolean joinsTransaction() {
        return transactions != Transactions.IGNORE && store.database().hasCallersTransaction();
    }

    @Override
    public Scheduler independent() {
        return new JdbcScheduler(store, sends, Transactions.IGNORE);
    }

    private <T> T runSend(Function<Session, T> work) {
        return run(session -> {
            if (transactions == Transactions.REQUIRE && !session.isJoined()) {
                throw new IllegalTransactionStateException(
                        "Nothing was sent: require-transaction is on, and no"
                                + " transaction is open on the wheel's DataSource. Send from a @Transactional method whose"
                                + " manager uses that DataSource, or from a @TransactionalEventListener with phase BEFORE_COMMIT.");
            }
            return work.apply(session);
        });
    }

    private <T> T run(Function<Session, T> work) {
        store.compatibility().checkUsable();
        return transactions == Transactions.IGNORE
                ? store.database().alone(work)
                : store.database().joining(work);
    }
}
