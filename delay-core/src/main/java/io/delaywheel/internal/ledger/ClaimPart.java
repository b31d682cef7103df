package io.delaywheel.internal.ledger;

import static java.util.Objects.requireNonNull;

import io.delaywheel.Operations;
import io.delaywheel.StoredMessage;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.tables.StreamRow;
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

/** What one claim makes of the pointers and rows of one destination. The statements are its {@link ClaimTransaction}'s. */
final class ClaimPart {

    private final Store store;
    private final Session session;
    private final ClaimRequest request;
    private final Operations.Flow flow;
    private final Budget.Share budget;
    private final Stamping stamping;
    private final long nowMs;

    private final Map<Integer, Selection> selections = new HashMap<>();
    private final List<Entry> picked = new ArrayList<>();

    /** Keys that go no further in this claim, because an earlier message of theirs does not. */
    private final Set<Long> stopped = new HashSet<>();

    private final List<Entry> stale = new ArrayList<>();
    private final List<Claimed> expired = new ArrayList<>();
    private final Map<Pointer, Claim.Unreadable> unreadable = new LinkedHashMap<>();
    private List<Claimed> wanted = new ArrayList<>();
    private boolean throttled;

    ClaimPart(
            Store store, Session session, ClaimRequest request, Operations.Flow flow, Budget.Left budget, long nowMs) {
        this.store = store;
        this.session = session;
        this.request = request;
        this.flow = flow;
        this.budget = budget.shareOf(request.room());
        this.stamping = new Stamping(session, request.destination(), request.streams(), store.shards());
        this.nowMs = nowMs;
    }

    long destination() {
        return request.destination();
    }

    boolean isPaused() {
        return flow.paused();
    }

    /** Whether it wants messages that its rate has to allow. */
    boolean isPaced() {
        return flow.perSecond() != null && !wanted.isEmpty();
    }

    List<NearEnd.Ask> asks() {
        return request.shards().stream()
                .map(shard -> new NearEnd.Ask(laneOf(shard), shard.readLimit(request.quota()), shard.floor()))
                .toList();
    }

    /** Chooses the pointers to go for, and returns them in order. */
    List<Entry> pick(Map<Lane, NearEnd> ends, List<StreamRow> streams) {
        Map<Integer, List<Entry>> instead = stamping.redirect(streams);
        for (ClaimRequest.Shard shard : request.shards()) {
            int number = shard.lease().shard();
            Selection selection = Selection.of(
                    shard,
                    requireNonNull(ends.get(laneOf(shard))),
                    instead.get(number),
                    request.quota(),
                    budget,
                    nowMs);
            selections.put(number, selection);
            picked.addAll(selection.picked());
        }
        picked.sort(Entry.ORDER);
        return picked;
    }

    /** Leaves all that it has picked to the next claim. */
    void giveUp() {
        picked.forEach(entry -> selectionOf(entry.pointer()).postpone(entry.pointer()));
    }

    /** Finds each picked pointer stale, held up, unreadable, expired or wanted. */
    void sort(Map<UUID, RowAccess.Found> found, Map<UUID, RowLock> locks) {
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

    List<Claimed> wanted() {
        return wanted;
    }

    List<Claimed> expired() {
        return expired;
    }

    /** The pointers that lead to nothing on the wheel once this claim has committed. */
    List<Entry> stale() {
        return stale;
    }

    Map<Pointer, Claim.Unreadable> unreadable() {
        return unreadable;
    }

    /** See {@link Stamping#changed()}. */
    List<StreamRow> changedStreams() {
        return stamping.changed();
    }

    /** Leaves what its rate does not allow to a later claim. */
    void keepWithin(int granted) {
        throttled = granted < wanted.size();
        for (Claimed message : wanted.subList(granted, wanted.size())) {
            selectionOf(message.pointer()).postpone(message.pointer());
        }
        wanted = wanted.subList(0, granted);
    }

    /** Leaves the expired messages that cannot be deleted now to a later claim. */
    void spare(Set<UUID> undeletable) {
        for (Claimed message : expired) {
            if (undeletable.contains(message.pointer().id())) {
                selectionOf(message.pointer()).locked(message.pointer());
            }
        }
        expired.removeIf(message -> undeletable.contains(message.pointer().id()));
    }

    /** @param moved the addresses that the mark of the attempt has changed */
    Claim finish(Map<UUID, String> moved) {
        List<Claimed> messages = stamping.stamp(wanted.stream()
                .map(message -> message.withRowAt(moved.get(message.pointer().id())))
                .toList());
        return new Claim(
                nowMs,
                flow,
                messages,
                expired,
                List.copyOf(unreadable.values()),
                selections.values().stream().map(Selection::report).toList(),
                throttled,
                budget.refusedBytes(),
                stamping.positions());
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
                    .add(new Claimed(entry, selectionOf(entry.pointer()).lease(), decoded.delivery(), row.readyMs()));
        }
    }

    /** A repeat with a key is never dropped, since the replay of an earlier value could then be the key's last. */
    private boolean isTooLate(MessageRow row, Delivery delivery) {
        return row.hasExpired(nowMs)
                && (row.state() == StoredMessage.State.PENDING
                        || delivery.metadata().key() == null);
    }

    private Lane laneOf(ClaimRequest.Shard shard) {
        return new Lane(request.destination(), shard.lease().shard());
    }

    private Selection selectionOf(Pointer pointer) {
        return requireNonNull(selections.get(pointer.shard()));
    }
}
