package io.delaywheel.broker;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import org.apache.bookkeeper.mledger.Entry;
import org.apache.bookkeeper.mledger.ManagedCursor;
import org.apache.bookkeeper.mledger.ManagedLedger;
import org.apache.bookkeeper.mledger.Position;
import org.apache.bookkeeper.mledger.PositionFactory;
import org.apache.pulsar.broker.service.Consumer;
import org.apache.pulsar.broker.service.persistent.PersistentSubscription;
import org.apache.pulsar.broker.service.persistent.PersistentTopic;
import org.apache.pulsar.common.api.proto.MessageMetadata;
import org.apache.pulsar.common.naming.TopicName;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides who delays each entry of one partition, for as long as this broker has it loaded.
 *
 * <p>An entry gets the same verdict whenever it is asked about, because a new rule starts after every entry that may
 * have had one. It also starts after the intake cursor, so intake is certain to read whatever is hidden. The rules are
 * a property of that cursor and end with it.
 *
 * <p>Dispatchers call this while they hold their own locks, so it takes no lock of a subscription or a dispatcher.
 */
@SuppressWarnings("ReferenceEquality") // a subscription that was deleted and made again is another one
final class TopicGate {

    static final String SUBSCRIPTION = "delaywheel-intake";

    private static final Logger LOG = LoggerFactory.getLogger(TopicGate.class);
    private static final ErrorLog ERRORS = new ErrorLog();

    private final PersistentTopic topic;
    private final ManagedLedger ledger;
    private final Hazards hazards;
    private final String recordKey;
    private final IdentityHashMap<Consumer, Session> sessions = new IdentityHashMap<>();

    /** No delayed entry after this has had a verdict, here or on a broker that had the topic before. */
    private Position decided;

    private volatile @Nullable PersistentSubscription met;
    private @Nullable PersistentSubscription intake;
    private @Nullable RuleBook book;
    private @Nullable String refusal;

    TopicGate(PersistentTopic topic) {
        this.topic = topic;
        ledger = topic.getManagedLedger();
        hazards = new Hazards(topic);
        // The prefix keeps the record when an operator replaces the subscription's properties. The index disowns the
        // copy that a new partition gets from the first.
        recordKey = ManagedCursor.CURSOR_INTERNAL_PROPERTY_PREFIX + "delaywheel.rules."
                + TopicName.getPartitionIndex(topic.getName());
        // Each load of a topic opens a ledger.
        decided = PositionFactory.create(ledger.getLedgersInfo().lastKey(), -1);
    }

    static boolean isIntake(PersistentSubscription subscription) {
        return subscription.getName().equals(SUBSCRIPTION)
                && subscription.getCursor().isDurable();
    }

    /** Writes the first rule before the intake cursor's first acknowledgement, which writes to the same node. */
    void meet(PersistentSubscription subscription) {
        if (met != subscription) {
            synchronized (this) {
                update();
                met = subscription;
            }
        }
    }

    synchronized Verdict judge(Entry entry, MessageMetadata metadata) {
        Position position = entry.getPosition();
        try {
            update();
        } finally {
            // Also after a failure, when consumers are shown the entry: no later rule may claim it.
            decided = later(decided, position);
        }
        if (book == null) {
            return Verdict.UNSETTLED;
        }
        if (book.rules().at(position).takes(metadata, entry.getLength())) {
            return Verdict.WHEEL;
        }
        return book.isUnsettled() ? Verdict.UNSETTLED : Verdict.PULSAR;
    }

    /** Tells an intake that an entry was chosen for it. Returns false if the consumer is not an intake. */
    synchronized boolean vouch(Consumer consumer, Position entry) {
        Session session = session(consumer);
        if (session == null || intake == null) {
            return false;
        }
        if (!session.hasVouchedFor(entry)) {
            session.vouch(later(entry, ledger.getLastConfirmedEntry()), status(intake));
        }
        return true;
    }

    /** Follows changed policies and settings on a quiet topic, and tells each intake how things stand. */
    synchronized void report() {
        update();
        if (intake == null) {
            return;
        }
        List<Consumer> connected = intake.getConsumers();
        sessions.keySet().removeIf(known -> connected.stream().noneMatch(consumer -> consumer == known));
        Session.Status status = status(intake);
        sessions.values().forEach(session -> session.tell(status));
    }

    private void update() {
        PersistentSubscription found = topic.getSubscription(SUBSCRIPTION);
        PersistentSubscription current = found != null && isIntake(found) ? found : null;
        if (current != intake) {
            // Opened first, so that a failure leaves no subscription with another one's rules.
            book = current == null ? null : open(current.getCursor());
            intake = current;
            sessions.clear();
        }
        if (current == null || book == null) {
            return;
        }
        try {
            change(current, book, ruleForNewEntries(current, book));
        } catch (RuntimeException | LinkageError e) {
            // The stored rules still hold, so what is hidden stays hidden and reaches intake.
            ERRORS.log("The delaywheel filter failed on " + topic.getName(), e);
            refuse("The filter failed with " + e.getClass().getName() + ". See the broker's log.");
            stopHiding(current, book);
        }
    }

    private Rule ruleForNewEntries(PersistentSubscription subscription, RuleBook rules) {
        Rule wished = wishedRule(subscription, rules);
        refuse(wished.equals(Rule.OFF) ? null : hazards.find());
        return refusal == null ? wished.limitedTo(hazards.maxMessageBytes()) : Rule.OFF;
    }

    private void stopHiding(PersistentSubscription subscription, RuleBook rules) {
        try {
            change(subscription, rules, Rule.OFF);
        } catch (RuntimeException | LinkageError e) {
            ERRORS.log("The delaywheel filter keeps its last rule on " + topic.getName(), e);
        }
    }

    private void change(PersistentSubscription subscription, RuleBook rules, Rule rule) {
        if (rules.needs(rule)) {
            Position first = ledger.getFirstPosition();
            rules.change(
                    rule,
                    later(decided, subscription.getCursor().getMarkDeletedPosition()),
                    first == null ? PositionFactory.EARLIEST : first);
        }
    }

    private @Nullable RuleBook open(ManagedCursor cursor) {
        try {
            return new RuleBook(
                    topic.getName(),
                    cursor.getCursorProperties().get(recordKey),
                    text -> cursor.putCursorProperty(recordKey, text),
                    System::nanoTime);
        } catch (IllegalArgumentException e) {
            refuse("The filter cannot read the topic's rules. Install the version of it that wrote them.");
            return null;
        }
    }

    /** The newest connected intake's rule. While none is connected, things stay as they are. */
    private Rule wishedRule(PersistentSubscription subscription, RuleBook rules) {
        Wish newest = null;
        for (Consumer consumer : subscription.getConsumers()) {
            Session session = session(consumer);
            if (session != null && (newest == null || session.wish().since() > newest.since())) {
                newest = session.wish();
            }
        }
        if (newest != null) {
            return newest.rule();
        }
        Rule last = rules.rules().last();
        if (last != null) {
            return last;
        }
        Wish first = Wish.in(subscription.getSubscriptionProperties());
        return first == null ? Rule.OFF : first.rule();
    }

    private @Nullable Session session(Consumer consumer) {
        return sessions.computeIfAbsent(consumer, unknown -> {
            Wish wish = Wish.in(consumer.getMetadata());
            return wish == null ? null : new Session(consumer, wish);
        });
    }

    private void refuse(@Nullable String reason) {
        if (reason != null && !reason.equals(refusal)) {
            LOG.error("[{}] Intake is refused, and Pulsar delays new messages itself. {}", topic.getName(), reason);
        }
        refusal = reason;
    }

    private Session.Status status(PersistentSubscription subscription) {
        Position durable = durable(subscription.getCursor());
        if (refusal != null || book == null) {
            return new Session.Status(Session.State.REFUSED, Objects.toString(refusal, ""), durable);
        }
        if (book.isUnsettled()) {
            return new Session.Status(Session.State.REFUSED, "The broker cannot write to its metadata store.", durable);
        }
        if (!Rule.OFF.equals(book.rules().last())) {
            return new Session.Status(Session.State.ACTIVE, "", durable);
        }
        Position end = book.rules().lastStart();
        for (PersistentSubscription other : topic.getSubscriptions().values()) {
            ManagedCursor cursor = other.getCursor();
            if (!isPast(cursor.isDurable() ? durable(cursor) : cursor.getMarkDeletedPosition(), end)) {
                return new Session.Status(
                        Session.State.RELEASING, "Waiting for the subscription " + other.getName(), durable);
            }
        }
        return new Session.Status(Session.State.RELEASED, "", durable);
    }

    private boolean isPast(Position acknowledged, Position end) {
        return acknowledged.compareTo(end) >= 0
                || acknowledged.compareTo(ledger.getLastConfirmedEntry()) >= 0
                || ledger.getNextValidPosition(acknowledged).compareTo(end) > 0;
    }

    private static Position durable(ManagedCursor cursor) {
        return Objects.requireNonNullElse(cursor.getPersistentMarkDeletedPosition(), PositionFactory.EARLIEST);
    }

    private static Position later(Position one, Position other) {
        return one.compareTo(other) >= 0 ? one : other;
    }
}
