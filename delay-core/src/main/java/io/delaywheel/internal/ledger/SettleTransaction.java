package io.delaywheel.internal.ledger;

import io.delaywheel.Fate;
import io.delaywheel.StoredMessage;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.lease.Fence;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.wheel.Level;
import io.delaywheel.internal.wheel.Pointer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/** Deletes and parks published messages. It waits for no lock beyond a moment: an answer whose row is locked is given back. */
final class SettleTransaction {

    private SettleTransaction() {}

    /** @param answers no retries, and each key's in order */
    static Settled run(Store store, Session session, List<Answer> answers) {
        Fence.hold(
                session,
                answers.stream().map(answer -> answer.message().lease()).collect(Collectors.toSet()));
        List<Answer> owned = answers.stream()
                .filter(answer -> !answer.message().lease().isLost())
                .toList();
        List<Claimed> messages = owned.stream().map(Answer::message).toList();
        RowAccess rows = RowAccess.of(session);
        Map<UUID, RowLock> locks = rows.tryLock(
                session,
                messages.stream().map(Claimed::entry).toList(),
                entry -> RowLock.expected(entry, entry.pointer().version(), StoredMessage.State.ATTEMPTED));
        Set<UUID> lockedByOthers = lockedByOthers(session, messages, locks);

        Set<List<Long>> stopped = new HashSet<>();
        Settled settled = new Settled(new ArrayList<>(owned.size()), new ArrayList<>());
        List<Entry> delivered = new ArrayList<>(owned.size());
        List<Entry> offTheWheel = new ArrayList<>();
        Map<Pointer, String> toPark = new HashMap<>();
        for (Answer answer : owned) {
            Pointer pointer = answer.pointer();
            if (lockedByOthers.contains(pointer.id()) || (!stopped.isEmpty() && stopped.contains(keyOf(pointer)))) {
                stopped.add(keyOf(pointer));
                settled.locked().add(answer);
                continue;
            }
            Entry entry = answer.message().entry();
            RowLock lock = locks.get(pointer.id());
            // The old topic's refusal parks no message that was redirected.
            if (answer.verdict() != Verdict.PARK || lock == null || lock.version() == pointer.version()) {
                settled.done().add(answer);
            }
            if (lock == null || lock.version() != pointer.version() || lock.isParked()) {
                // Its tag was erased or it was redirected meanwhile, or an earlier try committed without our hearing of
                // it.
                offTheWheel.add(entry);
            } else if (answer.verdict() == Verdict.PARK) {
                toPark.put(pointer, answer.reason());
                offTheWheel.add(entry);
            } else {
                delivered.add(entry.withRowAt(lock.address())
                        .with(new Entry.Outcome(answer.message().delivery(), answer.atMs(), answer.brokerId())));
            }
        }
        rows.park(session, toPark, store.clock().nowMs());
        Endings.end(session, store, Fate.DELIVERED, delivered);
        rows.deletePointers(session, Level.SECONDS, offTheWheel);
        return settled;
    }

    private static List<Long> keyOf(Pointer pointer) {
        return List.of(pointer.destination(), pointer.keyHash());
    }

    private static Set<UUID> lockedByOthers(Session session, List<Claimed> messages, Map<UUID, RowLock> locks) {
        List<UUID> missed = new ArrayList<>();
        List<Claimed> locked = new ArrayList<>(messages.size());
        for (Claimed message : messages) {
            if (locks.containsKey(message.pointer().id())) {
                locked.add(message);
            } else {
                missed.add(message.pointer().id());
            }
        }
        Set<UUID> blocked = new HashSet<>(Messages.describe(session, missed).keySet());
        blocked.addAll(RowAccess.of(session).undeletable(session, locked));
        return blocked;
    }
}
