package io.delaywheel.internal.scheduling;

import static java.util.Objects.requireNonNull;

import io.delaywheel.DelayedMessage;
import io.delaywheel.Fate;
import io.delaywheel.IfPending;
import io.delaywheel.NameInUseException;
import io.delaywheel.Receipt;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.wheel.Pointer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * One call that stores many messages. It has the effect of sending them one by one: ids rise in the caller's order, and
 * names are taken or waited for in that order, so callers who keep to one order do not deadlock.
 *
 * <p>The list is cut into runs in which no name repeats, and each run takes its names together. The names a, b, c, a, d
 * make the runs a, b, c and a, d, and the second meets a as it would meet anybody's. Messages without a name and all
 * pointers are written at the end, since nothing can clash with them.
 */
final class BulkSend {

    /** Fewer names take no more statements one by one. */
    private static final int FEWEST_NAMES = 3;

    private final Session session;
    private final Sends sends;
    private final NameLocking locking;
    private final int shards;
    private final long nowMs;

    private final List<Receipt> receipts = new ArrayList<>();
    private final List<MessageRow> unwritten = new ArrayList<>();

    /** The new messages that have yet to get their pointers, and their rows. */
    private final List<DelayedMessage> added = new ArrayList<>();

    private final List<MessageRow> addedRows = new ArrayList<>();

    BulkSend(Session session, Sends sends, int shards, long nowMs) {
        this.session = session;
        this.sends = sends;
        this.locking = NameLocking.of(session);
        this.shards = shards;
        this.nowMs = nowMs;
    }

    /** The session must undo all of it if this throws. */
    List<Receipt> send(List<DelayedMessage> messages) {
        try {
            return sendInRuns(messages);
        } catch (NameInUseException e) {
            int earlier = receipts.stream().map(Receipt::id).toList().indexOf(e.pendingId());
            boolean ofThisCall = earlier >= 0 && receipts.get(earlier).outcome() != Receipt.Outcome.KEPT;
            throw ofThisCall ? new NameInUseException(earlier, receipts.size(), e) : e;
        }
    }

    private List<Receipt> sendInRuns(List<DelayedMessage> messages) {
        Set<String> names = new HashSet<>();
        int start = 0;
        for (int i = 0; i < messages.size(); i++) {
            String name = messages.get(i).name();
            if (name != null && (names.size() == locking.namesAtOnce() || !names.add(name))) {
                sendRun(messages.subList(start, i), names);
                names = new HashSet<>(Set.of(name));
                start = i;
            }
        }
        sendRun(messages.subList(start, messages.size()), names);
        Messages.insert(session, unwritten);
        sends.enter(session, added, addedRows, nowMs);
        return receipts;
    }

    private void sendRun(List<DelayedMessage> run, Set<String> names) {
        Set<String> singles = names.size() < FEWEST_NAMES ? Set.of() : locking.namesToTakeSingly(session, names);
        int start = 0;
        for (int i = 0; i < run.size(); i++) {
            String name = run.get(i).name();
            if (name != null && singles.contains(name)) {
                sendTogether(run.subList(start, i));
                sendSingly(run.get(i));
                start = i + 1;
            }
        }
        sendTogether(run.subList(start, run.size()));
    }

    private void sendSingly(DelayedMessage message) {
        if (message.name() == null) {
            MessageRow row = sends.row(session, message, null, nowMs, nowMs);
            unwritten.add(row);
            add(message, row, Receipt.Outcome.CREATED);
        } else {
            receipts.add(sends.send(session, message, nowMs));
        }
    }

    private void sendTogether(List<DelayedMessage> messages) {
        if (messages.stream().map(DelayedMessage::name).filter(Objects::nonNull).count() < FEWEST_NAMES) {
            messages.forEach(this::sendSingly);
            return;
        }
        List<MessageRow> rows = messages.stream()
                .map(message -> sends.row(session, message, null, nowMs, nowMs))
                .toList();
        Optional<Map<UUID, MessageRow>> holders = locking.insertNamed(
                session, rows.stream().filter(MessageRow::holdsName).toList());
        if (holders.isPresent()) {
            settle(messages, rows, holders.get());
        } else {
            messages.forEach(this::sendSingly);
        }
    }

    /**
     * Gives each message its outcome, by the rules of {@link Sends#send}.
     *
     * @param holders the locked holders, by the id of the row that each kept out
     */
    private void settle(List<DelayedMessage> messages, List<MessageRow> rows, Map<UUID, MessageRow> holders) {
        Set<UUID> samePayload = holdersOfSamePayload(messages, rows, holders);
        List<UUID> claimed = new ArrayList<>();
        List<Pointer> replaced = new ArrayList<>();
        List<MessageRow> successors = new ArrayList<>();
        int addedBefore = added.size();
        for (int i = 0; i < rows.size(); i++) {
            DelayedMessage message = messages.get(i);
            MessageRow row = rows.get(i);
            MessageRow holder = holders.get(row.id());
            Receipt.Outcome outcome = Receipt.Outcome.CREATED;
            if (holder == null) {
                if (!row.holdsName()) {
                    unwritten.add(row);
                }
                add(message, row, outcome);
                continue;
            }
            if (holder.isSeries()) {
                receipts.add(sends.send(session, message, nowMs));
                continue;
            }
            if (!holder.isPending()) {
                claimed.add(holder.id());
            } else if (message.ifPending() != IfPending.REPLACE) {
                receipts.add(Sends.keep(holder, row, message, () -> samePayload.contains(holder.id())));
                continue;
            } else if (!LongestWait.isOver(holder, message, nowMs)
                    || !LongestWait.letLeave(session, holder, requireNonNull(message.name()))) {
                replaced.add(holder.pointer(shards));
                row = sends.row(session, message, row.id(), null, nowMs, holder.scheduledMs());
                outcome = Receipt.Outcome.REPLACED;
            }
            successors.add(row);
            add(message, row, outcome);
        }
        Messages.set(session, "name_slot = id", claimed);
        sends.cancel(session, Fate.REPLACED, replaced);
        Messages.insert(session, successors);
        sends.series()
                .start(
                        session,
                        added.subList(addedBefore, added.size()),
                        addedRows.subList(addedBefore, added.size()),
                        nowMs);
    }

    /** It reads only payloads of the right size, and so no more bytes than the caller has brought. */
    private Set<UUID> holdersOfSamePayload(
            List<DelayedMessage> messages, List<MessageRow> rows, Map<UUID, MessageRow> holders) {
        Map<UUID, MessageRow> rivals = new HashMap<>();
        for (int i = 0; i < rows.size(); i++) {
            MessageRow holder = holders.get(rows.get(i).id());
            if (holder != null
                    && messages.get(i).ifPending() == IfPending.KEEP_IF_EQUAL
                    && holder.payloadSize() == rows.get(i).payloadSize()) {
                rivals.put(holder.id(), rows.get(i));
            }
        }
        Set<UUID> same = new HashSet<>();
        Messages.select(session, "delay_message", "id, payload", List.copyOf(rivals.keySet()), "", found -> {
            UUID id = found.nextId();
            return Arrays.equals(
                            found.nextBytesOrNull(),
                            requireNonNull(rivals.get(id)).payload())
                    && same.add(id);
        });
        return same;
    }

    private void add(DelayedMessage message, MessageRow row, Receipt.Outcome outcome) {
        added.add(message);
        addedRows.add(row);
        receipts.add(Sends.receipt(row, outcome));
    }
}
