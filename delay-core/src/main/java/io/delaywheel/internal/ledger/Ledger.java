package io.delaywheel.internal.ledger;

import io.delaywheel.EngineSettings;
import io.delaywheel.internal.WheelClock;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.lease.Fence;
import io.delaywheel.internal.lease.Lease;
import io.delaywheel.internal.tables.Flows;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.tables.Pointers;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.tables.StreamRow;
import io.delaywheel.internal.tables.UnreadableRowException;
import io.delaywheel.internal.wheel.Level;
import io.delaywheel.internal.wheel.Pointer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The delivery protocol's side of the tables. Each method is one whole transaction, which takes values and gives
 * values, so that no caller sees a session, a statement or the address of a row. Any thread may call it.
 */
public final class Ledger {

    /** Releases that a destination's rate allows are saved up for this long, which is the largest burst above it. */
    public static final long RATE_CREDIT_MS = Flows.CREDIT_MS;

    private static final Logger log = LoggerFactory.getLogger(Ledger.class);
    private static final int POINTERS_PER_LOOK = 200;

    private final Store store;

    public Ledger(Store store) {
        this.store = store;
    }

    public EngineSettings settings() {
        return store.settings();
    }

    public WheelClock clock() {
        return store.clock();
    }

    /** The longest that a reader of {@link #heads} may wait between two reads. */
    public long longestPollWaitMs() {
        return store.longestPollWaitMs();
    }

    /** When the next message of each destination is due, in each shard of an owner. */
    public Heads heads(UUID owner) {
        return store.database().guarded(session -> {
            List<Heads.Active> active = HeadQueries.active(session);
            List<Long> flowing = active.stream()
                    .filter(one -> !one.flow().paused())
                    .map(Heads.Active::id)
                    .toList();
            return new Heads(active, HeadQueries.fine(session, owner, flowing));
        });
    }

    /** Looks at the next message of a destination in one shard, without claiming it. */
    public NextMessage nextMessage(long destination, Lease lease) {
        return store.database().guarded(session -> nextMessage(session, destination, lease));
    }

    /**
     * Marks due messages as attempted, and commits.
     *
     * @param streams where the streams of the request's shards stand; none outside exactly-once mode
     */
    public Claim claim(ClaimRequest request, Map<Integer, StreamPosition> streams) {
        return store.database().guarded(session -> new ClaimTransaction(store, session, request, streams).run());
    }

    /** Ends or parks the messages that the broker has answered for. A retry needs no write. It may be repeated. */
    public Settled settle(List<Answer> answers) {
        List<Answer> ended =
                answers.stream().filter(answer -> !answer.isRetry()).toList();
        return ended.isEmpty()
                ? new Settled(List.of(), List.of())
                : store.database()
                        .guarded(session -> SettleTransaction.run(
                                session, ended, store.clock().nowMs()));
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
                List<Integer> shards = leases.stream().map(Lease::shard).toList();
                StreamRow.read(session, destination, shards).forEach(row -> producers.put(row.shard(), row.producer()));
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

    private NextMessage nextMessage(Session session, long destination, Lease lease) {
        List<Entry> entries = HeadQueries.fineEntries(
                        session, destination, Map.of(lease.shard(), POINTERS_PER_LOOK), Heads.NONE)
                .getOrDefault(lease.shard(), List.of());
        Map<UUID, MessageRow> rows = Messages.describe(session, Entry.ids(entries));
        for (MessageRow row : rows.values()) {
            try {
                return new NextMessage(
                        NextMessage.Finding.MESSAGE, store.catalog().schema(session, row.schemaId()));
            } catch (UnreadableRowException e) {
                log.debug("Message {} will be parked when it is claimed", row.id(), e);
            }
        }
        if (!rows.isEmpty()) {
            return new NextMessage(NextMessage.Finding.MESSAGE, null);
        }
        if (Fence.hold(session, List.of(lease))) {
            RowAccess.of(session).deletePointers(session, Level.SECONDS, entries);
        }
        return new NextMessage(
                entries.size() < POINTERS_PER_LOOK ? NextMessage.Finding.NOTHING : NextMessage.Finding.LOOK_AGAIN,
                null);
    }

    /** The random end makes the name new to the broker, however far back the database was restored. */
    private String newStream(Session session, long destination, int shard) {
        String name = "delay-" + store.wheelId() + "-" + shard + "-"
                + Long.toHexString(UUID.randomUUID().getLeastSignificantBits());
        new StreamRow(destination, shard, name, 0, List.of()).write(session);
        return name;
    }
}
