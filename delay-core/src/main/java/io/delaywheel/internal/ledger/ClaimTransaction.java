package io.delaywheel.internal.ledger;

import static java.util.Objects.requireNonNull;

import io.delaywheel.StoredMessage;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.lease.Fence;
import io.delaywheel.internal.tables.Flows;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.wheel.Level;
import io.delaywheel.internal.wheel.Pointer;
import io.delaywheel.spi.Delivery;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One claim. It reads the heads afresh, so that a message committed a moment ago keeps its place in its key's order;
 * then it locks without waiting, and marks as attempted what will be published.
 */
final class ClaimTransaction {

    private final Store store;
    private final Session session;
    private final RowAccess rows;
    private final ClaimRequest request;
    private final Stamping stamping;
    private final long nowMs;
    private final Map<Integer, Selection> selections = new HashMap<>();

    /** Keys that go no further in this claim, because an earlier message of theirs does not. */
    private final Set<Long> stopped = new HashSet<>();

    private final List<Entry> stale = new ArrayList<>();
    private final List<Claimed> wanted = new ArrayList<>();
    private final List<Claimed> expired = new ArrayList<>();
    private final Map<Pointer, Claim.Unreadable> unreadable = new LinkedHashMap<>();
    private boolean throttled;

    ClaimTransaction(Store store, Session session, ClaimRequest request, Map<Integer, StreamPosition> streams) {
        this.store = store;
        this.session = session;
        this.rows = RowAccess.of(session);
        this.request = request;
        this.stamping = new Stamping(session, request.destination(), streams, store.shards());
        this.nowMs = store.clock().read(session);
    }

    Claim run() {
        List<Entry> picked = pick();
        // Payloads are read before any lock is taken: a server that is blocked sending them cannot time out.
        Map<UUID, RowAccess.Found> found = rows.read(session, picked);
        List<Claimed> messages = List.of();
        if (!picked.isEmpty() && Fence.hold(session, request.leases())) {
            sort(picked, found, lock(picked, found));
            messages = markAttempted(withinRate());
            endExpired();
            parkUnreadable();
            rows.deletePointers(session, Level.SECONDS, stale);
            messages = stamping.stamp(messages);
        }
        return new Claim(
                nowMs,
                messages,
                expired,
                List.copyOf(unreadable.values()),
                selections.values().stream().map(Selection::report).toList(),
                throttled,
                stamping.positions());
    }

    private List<Entry> pick() {
        Map<Integer, Integer> limits = new HashMap<>();
        request.shards().forEach(shard -> limits.put(shard.lease().shard(), shard.readLimit(request.quota())));
        Map<Integer, List<Entry>> next =
                HeadQueries.fineEntries(session, request.destination(), limits, nowMs + store.horizonMs());
        stamping.redirect(next);
        Selection.Budget budget = new Selection.Budget(request.maxBytes());
        List<Entry> picked = new ArrayList<>();
        for (ClaimRequest.Shard shard : request.shards()) {
            int number = shard.lease().shard();
            Selection selection =
                    Selection.of(shard, next.getOrDefault(number, List.of()), request.quota(), budget, nowMs);
            selections.put(number, selection);
            picked.addAll(selection.picked());
        }
        picked.sort(Entry.ORDER);
        return picked;
    }

    private Map<UUID, RowLock> lock(List<Entry> picked, Map<UUID, RowAccess.Found> found) {
        List<Entry> present = new ArrayList<>(found.size());
        for (Entry entry : picked) {
            RowAccess.Found one = found.get(entry.id());
            if (one != null) {
                present.add(entry.withRowAt(one.address()));
            }
        }
        return rows.tryLock(session, present);
    }

    /** Finds each picked pointer stale, held up, unreadable, expired or wanted. */
    private void sort(List<Entry> picked, Map<UUID, RowAccess.Found> found, Map<UUID, RowLock> locks) {
        for (Entry entry : picked) {
            Pointer pointer = entry.pointer();
            RowAccess.Found one = found.get(entry.id());
            MessageRow row = one == null ? null : one.row();
            RowLock lock = locks.get(entry.id());
            if (row == null || row.version() != pointer.version() || row.state() == StoredMessage.State.PARKED) {
                dropStale(entry, row);
            } else if (stopped.contains(pointer.keyHash())) {
                selectionOf(pointer).postpone(pointer);
            } else if (lock == null || lock.version() != pointer.version()) {
                // A message that could not be locked is not taken for gone: only a later plain read can show that.
                stopped.add(pointer.keyHash());
                selectionOf(pointer).locked(pointer);
            } else {
                take(entry.withRowAt(lock.address()), row, lock);
            }
        }
    }

    /** A moved message may now lie earlier, where this claim has not seen it, so its key waits for the next claim. */
    private void dropStale(Entry entry, @Nullable MessageRow row) {
        stale.add(entry);
        if (row != null && row.dueMs() <= nowMs) {
            stopped.add(entry.pointer().keyHash());
        }
    }

    private void take(Entry entry, MessageRow row, RowLock lock) {
        Decoded decoded = Decoded.of(session, store.catalog(), request.to(), row, lock);
        if (decoded.fault() != null) {
            unreadable.put(entry.pointer(), new Claim.Unreadable(decoded.delivery(), decoded.fault()));
            stale.add(entry);
        } else {
            (isTooLate(row, decoded.delivery()) ? expired : wanted)
                    .add(new Claimed(entry, selectionOf(entry.pointer()).lease(), decoded.delivery()));
        }
    }

    /** A repeat with a key is never dropped, since the replay of an earlier value could then be the key's last. */
    private boolean isTooLate(MessageRow row, Delivery delivery) {
        return row.expiresMs() != null
                && nowMs - row.dueMs() > row.expiresMs()
                && (row.state() == StoredMessage.State.PENDING
                        || delivery.metadata().key() == null);
    }

    private List<Claimed> withinRate() {
        if (!request.paced() || wanted.isEmpty()) {
            return wanted;
        }
        int granted = Flows.take(session, request.destination(), wanted.size(), nowMs);
        throttled = granted < wanted.size();
        for (Claimed message : wanted.subList(granted, wanted.size())) {
            selectionOf(message.pointer()).postpone(message.pointer());
        }
        return wanted.subList(0, granted);
    }

    private List<Claimed> markAttempted(List<Claimed> messages) {
        Map<UUID, String> moved = rows.markAttempted(
                session,
                messages.stream()
                        .filter(message -> !message.delivery().repeat())
                        .map(Claimed::entry)
                        .toList());
        return messages.stream()
                .map(message -> message.withRowAt(moved.get(message.pointer().id())))
                .toList();
    }

    private void endExpired() {
        Set<UUID> blocked = rows.undeletable(session, expired);
        for (Claimed message : expired) {
            if (blocked.contains(message.pointer().id())) {
                selectionOf(message.pointer()).locked(message.pointer());
            }
        }
        expired.removeIf(message -> blocked.contains(message.pointer().id()));
        Endings.end(session, Fate.EXPIRED, expired.stream().map(Claimed::entry).toList());
    }

    private void parkUnreadable() {
        Map<Pointer, String> reasons = new HashMap<>();
        unreadable.forEach((pointer, one) -> reasons.put(pointer, one.fault()));
        Messages.park(session, reasons, nowMs);
    }

    private Selection selectionOf(Pointer pointer) {
        return requireNonNull(selections.get(pointer.shard()));
    }
}
