package io.delaywheel.internal.ledger;

import io.delaywheel.EngineSettings;
import io.delaywheel.internal.WheelClock;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.lease.Fence;
import io.delaywheel.internal.lease.Lease;
import io.delaywheel.internal.tables.Flows;
import io.delaywheel.internal.tables.Pointers;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.tables.StreamRow;
import io.delaywheel.internal.wheel.Level;
import io.delaywheel.internal.wheel.Pointer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The delivery protocol's side of the tables. Each method is one whole transaction, which takes values and gives
 * values, so that no caller sees a session, a statement or the address of a row. Any thread may call it.
 */
public final class Ledger {

    /** Releases that a destination's rate allows are saved up for this long, which is the largest burst above it. */
    public static final long RATE_CREDIT_MS = Flows.CREDIT_MS;

    private static final int PAGES_PER_SURVEY = 4;

    private final Store store;
    private final Arrivals arrivals;

    public Ledger(Store store) {
        this.store = store;
        this.arrivals = new Arrivals(store);
    }

    public EngineSettings settings() {
        return store.settings();
    }

    public WheelClock clock() {
        return store.clock();
    }

    /** How long to wait after a poll, which is longer after a slow one. */
    public long pollWaitMs(long tookMs) {
        return Math.max(settings().pollInterval().toMillis(), Math.min(20 * tookMs, store.longestPollWaitMs()));
    }

    /** How long a poll may wait while none finds a message that is nearly due. */
    public long quietPollWaitMs() {
        return store.pace().quietPollMs();
    }

    /** How long the survey rests between two pages at least. */
    public long surveyRestMs() {
        return store.pace().surveyMs(pollsAreExact());
    }

    /** How far ahead the loop has to learn of a message before its next poll. */
    public long horizonMs() {
        return store.horizonMs();
    }

    /** Whether {@link #poll} misses no pointer. Otherwise some are found by {@link #survey} alone. */
    public boolean pollsAreExact() {
        return arrivals.areExact();
    }

    /**
     * Reads what has arrived on the finest level since a mark, in any shard.
     *
     * @param destinations those whose flows it should read too
     */
    public Poll poll(Poll.@Nullable Mark since, List<Long> destinations) {
        return store.database().guarded(session -> arrivals.poll(session, since, Flows.read(session, destinations)));
    }

    /** Reads the heads of the finest level in every shard, for some destinations from one on. */
    public Heads.Page survey(long fromDestination) {
        return store.database().guarded(session -> {
            List<Heads.Fine> heads = new ArrayList<>();
            Long next = fromDestination;
            for (int i = 0; i < PAGES_PER_SURVEY && next != null; i++) {
                Heads.Page page = HeadQueries.page(session, next);
                heads.addAll(page.heads());
                next = page.next();
            }
            return new Heads.Page(heads, next);
        });
    }

    /** The topics and flows of some destinations. One whose row is missing or unreadable is left out. */
    public List<Heads.Active> destinations(List<Long> ids) {
        return store.database().guarded(session -> HeadQueries.named(session, ids));
    }

    /**
     * Looks at the next message of each of some destinations, without claiming it.
     *
     * @param lanes for each destination, the lease on the shard to look at
     */
    public Map<Long, NextMessage> nextMessages(Map<Long, Lease> lanes) {
        return store.database().guarded(session -> LookTransaction.run(store, session, lanes));
    }

    /**
     * Marks due messages as attempted, and commits. It answers each request, in order.
     *
     * @param mark the poll up to which the requests' floors allow for arrivals
     */
    public List<Claim> claim(List<ClaimRequest> requests, Budget budget, Poll.@Nullable Mark mark) {
        return HopefulRowAccess.run(
                store.database(), session -> new ClaimTransaction(store, session, requests, budget).run(mark));
    }

    /** Throws if the database would refuse the work of any destination. It changes nothing. */
    public void ping() {
        store.database().runGuarded(session -> {
            session.update("UPDATE delay_message SET version = version WHERE 1 = 0");
            for (Level level : Level.ALL) {
                session.update("DELETE FROM " + Pointers.table(level).name() + " WHERE 1 = 0");
            }
            Flows.read(session, 0);
        });
    }

    /** Ends or parks the messages that the broker has answered for. A retry needs no write. It may be repeated. */
    public Settled settle(List<Answer> answers) {
        List<Answer> ended =
                answers.stream().filter(answer -> !answer.isRetry()).toList();
        return ended.isEmpty()
                ? new Settled(List.of(), List.of())
                : HopefulRowAccess.run(store.database(), session -> SettleTransaction.run(store, session, ended));
    }

    /** As {@link #settle}, for answers that it has given back as locked. */
    public Settled settleLocked(List<Answer> answers) {
        return store.database().guarded(session -> SettleTransaction.run(store, session, answers));
    }

    /**
     * The producer names of an exactly-once destination, by shard. It gives none if one of the leases is lost.
     *
     * @param renamed the shards that need a new name even if they have one
     */
    public Map<Integer, String> producers(long destination, List<Lease> leases, Set<Integer> renamed) {
        return store.database().guarded(session -> {
            Map<Integer, String> producers = new HashMap<>();
            if (Fence.hold(session, leases)) {
                Set<Integer> shards = leases.stream().map(Lease::shard).collect(Collectors.toSet());
                StreamRow.read(session, Map.of(destination, shards))
                        .forEach(row -> producers.put(row.shard(), row.producer()));
                producers.keySet().removeAll(renamed);
                shards.forEach(
                        shard -> producers.computeIfAbsent(shard, any -> newStream(session, destination, shard)));
            }
            return producers;
        });
    }

    /** The heads of the coarse levels in an owner's shards, where they have any. */
    public List<Heads.Coarse> coarseHeads(UUID owner) {
        return store.database().guarded(session -> HeadQueries.coarse(session, owner));
    }

    /** Moves the earliest pointers that no longer belong on a coarse level, and returns them in order. */
    public List<Pointer> moveDown(Lease lease, Level level, long nowMs, int limit) {
        return store.database().guarded(session -> {
            List<Entry> entries =
                    HeadQueries.coarseEntries(session, level, lease.shard(), level.earliestMs(nowMs), limit);
            if (!Fence.hold(session, List.of(lease))) {
                return List.of();
            }
            List<Pointer> pointers = Entry.pointers(entries);
            RowAccess.of(session).deletePointers(session, level, entries);
            Pointers.place(session, pointers, nowMs);
            return pointers;
        });
    }

    /** The random end makes the name new to the broker, however far back the database was restored. */
    private String newStream(Session session, long destination, int shard) {
        String name = "delay-" + store.wheelId() + "-" + shard + "-"
                + Long.toHexString(UUID.randomUUID().getLeastSignificantBits());
        new StreamRow(destination, shard, name, 0, List.of()).write(session);
        return name;
    }
}
