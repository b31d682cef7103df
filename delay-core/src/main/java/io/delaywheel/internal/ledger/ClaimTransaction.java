package io.delaywheel.internal.ledger;

import static java.util.Objects.requireNonNull;

import io.delaywheel.Fate;
import io.delaywheel.Operations;
import io.delaywheel.StoredMessage;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.lease.Fence;
import io.delaywheel.internal.lease.Lease;
import io.delaywheel.internal.tables.Flows;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.tables.StreamRow;
import io.delaywheel.internal.wheel.Level;
import io.delaywheel.internal.wheel.Pointer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One claim, for any number of destinations. It reads the heads afresh, so that a message committed a moment ago keeps
 * its place in its key's order; then it locks without waiting, and marks as attempted what will be published.
 */
final class ClaimTransaction {

    private final Store store;
    private final Session session;
    private final RowAccess rows;
    private final Set<Lease> leases = new HashSet<>();
    private final List<ClaimPart> parts = new ArrayList<>();
    private final Map<Long, Set<Integer>> streamShards = new HashMap<>();
    private final long nowMs;

    ClaimTransaction(Store store, Session session, List<ClaimRequest> requests, Budget budget) {
        this.store = store;
        this.session = session;
        this.rows = RowAccess.of(session);
        Map<Long, Operations.Flow> flows = Flows.read(
                session, requests.stream().map(ClaimRequest::destination).toList());
        this.nowMs = store.clock().read(session);
        Budget.Left left = new Budget.Left(budget);
        for (ClaimRequest request : requests) {
            leases.addAll(request.leases());
            if (!request.streams().isEmpty()) {
                streamShards.put(request.destination(), request.streams().keySet());
            }
            parts.add(new ClaimPart(
                    store, session, request, requireNonNull(flows.get(request.destination())), left, nowMs));
        }
    }

    List<Claim> run(Poll.@Nullable Mark mark) {
        List<Entry> picked = pick(mark);
        // Payloads are read before any lock is taken: a server that is blocked sending them cannot time out.
        Map<UUID, RowAccess.Found> found = rows.read(session, picked);
        if (picked.isEmpty() || !Fence.hold(session, leases)) {
            parts.forEach(ClaimPart::giveUp);
            return finish(Map.of());
        }
        Map<UUID, RowLock> locks = lock(picked, found);
        parts.forEach(part -> part.sort(found, locks));
        keepWithinRates();
        Map<UUID, String> moved = rows.markAttempted(
                session,
                all(ClaimPart::wanted).stream()
                        .filter(message -> !message.delivery().repeat())
                        .map(Claimed::entry)
                        .toList());
        endExpired();
        parkUnreadable();
        rows.deletePointers(session, Level.SECONDS, all(ClaimPart::stale));
        return finish(moved);
    }

    private List<Entry> pick(Poll.@Nullable Mark mark) {
        List<ClaimPart> flowing =
                parts.stream().filter(part -> !part.isPaused()).toList();
        Map<Lane, NearEnd> ends = rows.nearEnds(
                session, flowing.stream().flatMap(part -> part.asks().stream()).toList(), nowMs, mark);
        List<Entry> picked = new ArrayList<>();
        Map<Long, List<StreamRow>> streams =
                StreamRow.read(session, streamShards).stream().collect(Collectors.groupingBy(StreamRow::destination));
        flowing.forEach(part -> picked.addAll(part.pick(ends, streams.getOrDefault(part.destination(), List.of()))));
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
        return rows.tryLock(session, present, entry -> {
            RowAccess.Found one = requireNonNull(found.get(entry.id()));
            return one.untouched() && one.row().isPending()
                    ? RowLock.expected(entry, one.row().version(), StoredMessage.State.PENDING)
                    : null;
        });
    }

    private void keepWithinRates() {
        List<ClaimPart> paced = parts.stream().filter(ClaimPart::isPaced).toList();
        Map<Long, Integer> granted = Flows.take(
                session,
                paced.stream()
                        .collect(Collectors.toMap(
                                ClaimPart::destination, part -> part.wanted().size())),
                nowMs);
        paced.forEach(part -> part.keepWithin(granted.getOrDefault(part.destination(), 0)));
    }

    private void endExpired() {
        Set<UUID> undeletable = rows.undeletable(session, all(ClaimPart::expired));
        parts.forEach(part -> part.spare(undeletable));
        Endings.end(
                session,
                store,
                Fate.EXPIRED,
                all(ClaimPart::expired).stream()
                        .map(message -> message.entry().with(new Entry.Outcome(message.delivery(), nowMs, null)))
                        .toList());
    }

    private void parkUnreadable() {
        Map<Pointer, String> reasons = new HashMap<>();
        parts.forEach(part -> part.unreadable().forEach((pointer, one) -> reasons.put(pointer, one.fault())));
        rows.park(session, reasons, nowMs);
    }

    private List<Claim> finish(Map<UUID, String> moved) {
        List<Claim> claims = parts.stream().map(part -> part.finish(moved)).toList();
        StreamRow.update(session, all(ClaimPart::changedStreams));
        return claims;
    }

    private <T> List<T> all(Function<ClaimPart, List<T>> ofPart) {
        List<T> all = new ArrayList<>();
        parts.forEach(part -> all.addAll(ofPart.apply(part)));
        return all;
    }
}
