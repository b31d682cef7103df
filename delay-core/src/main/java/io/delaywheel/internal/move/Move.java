package io.delaywheel.internal.move;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.delaywheel.Operations;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.jdbc.Chunks;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.jdbc.Table;
import io.delaywheel.internal.tables.Flows;
import io.delaywheel.internal.tables.Ids;
import io.delaywheel.internal.tables.Leases;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.tables.StreamRow;
import io.delaywheel.internal.tables.Topics;
import io.delaywheel.internal.wheel.Hashes;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Moves all messages and series from one wheel to another, while a {@link MoveLock} keeps both from delivering. No transaction
 * spans two databases, so each batch is noted in the new wheel as it is inserted there. The next step, or the next run,
 * deletes what is noted from the old wheel before it reads on.
 */
public final class Move {
    /** The notes lie with intake's, which have the same job, under a source of their own. */
    private static final Table ADOPTED =
            Table.of("delay_adopted", "source BIGINT, ledger BIGINT, entry BIGINT, id UUID");

    private static final Table STREAMS = Table.of(
            "delay_stream", "destination BIGINT, shard INT, producer TEXT, next_sequence BIGINT, stamps BYTEA");
    private static final int PAGE = 200;

    private final Store from;
    private final Store to;
    private final MoveLock oldLock;
    private final MoveLock newLock;
    private final long notes;

    /** Throws {@link IllegalArgumentException} if both are one wheel. */
    public Move(Store from, Store to) {
        if (from.wheelId().equals(to.wheelId())) {
            throw new IllegalArgumentException(
                    "Both have the wheel " + from.wheelId()
                            + ", so they are the same. Check the address. A copy that shares no message needs another id in delay_wheel.");
        }
        this.from = from;
        this.to = to;
        UUID id = Hashes.wide((from.wheelId() + " to " + to.wheelId()).getBytes(UTF_8));
        this.oldLock = new MoveLock(from, id);
        this.newLock = new MoveLock(to, id);
        this.notes = Hashes.of(id.toString());
    }

    /** Returns how many this run has moved, and tells that after each batch. */
    public long run(LongConsumer progress) {
        from.compatibility().checkUsable();
        to.compatibility().checkUsable();
        if (awaitStopped()) {
            requireFreeNames();
            requireNoClashingReplay();
            newLock.take();
            takeOldLock();
            moveFlows();
            moveAll(STREAMS, 2);
            moveAll(ADOPTED, 4);
        }
        long moved = 0;
        for (List<UUID> batch = step(Ids.ZERO); !batch.isEmpty(); batch = step(batch.get(batch.size() - 1))) {
            moved += batch.size();
            progress.accept(moved);
        }
        oldLock.release();
        newLock.release();
        return moved;
    }

    /** A move that has not begun must leave no wheel locked. */
    private void takeOldLock() {
        try {
            oldLock.take();
        } catch (IllegalStateException e) {
            newLock.release();
            throw e;
        }
    }

    /** Waits out the lease of an instance that was killed, and tells whether there is anything to move. */
    private boolean awaitStopped() {
        long untilNs = System.nanoTime() + to.settings().lease().plusSeconds(1).toNanos();
        while (from.database().alone(Move::holdsAnything)) {
            List<String> living = Stream.of(from, to)
                    .flatMap(store ->
                            store
                                    .database()
                                    .alone(session ->
                                            Leases.living(session, store.clock().read(session)))
                                    .stream())
                    .toList();
            if (living.isEmpty()) {
                return true;
            }
            if (System.nanoTime() - untilNs > 0 || Thread.currentThread().isInterrupted()) {
                throw new IllegalStateException("Nothing was moved, because " + Text.quote(living.get(0))
                        + " delivers from one of the wheels. Stop all instances of both first.");
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(200));
        }
        return false;
    }

    private static boolean holdsAnything(Session session) {
        return Messages.any(session)
                || Stream.of("delay_flow WHERE paused OR per_second IS NOT NULL", "delay_adopted")
                        .anyMatch(rows -> session.first("SELECT 1 FROM " + rows + " LIMIT 1", Row::nextInt)
                                .isPresent());
    }

    private void requireFreeNames() {
        Optional<UUID> after =
                Optional.of(Ids.ZERO).filter(unused -> to.database().alone(Messages::any));
        while (after.isPresent()) {
            UUID start = after.get();
            List<Map.Entry<UUID, String>> holders = from.database()
                    .alone(session -> session.query(
                            "SELECT id, name FROM delay_message WHERE id > ? AND name_slot = ? ORDER BY id LIMIT ?",
                            row -> Map.entry(row.nextId(), row.nextText()),
                            start,
                            Ids.ZERO,
                            PAGE));
            if (!holders.isEmpty()) {
                requireFree(holders);
            }
            after = holders.size() < PAGE
                    ? Optional.empty()
                    : Optional.of(holders.get(PAGE - 1).getKey());
        }
    }

    private void requireFree(List<Map.Entry<UUID, String>> holders) {
        String sql = "SELECT id, name FROM delay_message WHERE name IN (" + Chunks.repeat("?", ", ", holders.size())
                + ") AND name_slot = ?";
        Object[] arguments = Stream.concat(holders.stream().map(Map.Entry::getValue), Stream.of(Ids.ZERO))
                .toArray();
        to
                .database()
                .alone(session -> session.query(sql, row -> Map.entry(row.nextId(), row.nextText()), arguments))
                .stream()
                .filter(holder -> !holders.contains(holder))
                .findFirst()
                .ifPresent(holder -> {
                    throw new IllegalStateException("Both wheels have a message named " + Text.quote(holder.getValue())
                            + ". Cancel or discard one of them, and run the move again.");
                });
    }

    /** Where both have a stream, the new wheel's stands, and a claim that the old one has not settled would be sent as new. */
    private void requireNoClashingReplay() {
        Map<Long, Set<Integer>> streams = from
                .database()
                .alone(session -> session.query(
                        "SELECT destination, shard FROM delay_stream", row -> Map.entry(row.nextLong(), row.nextInt())))
                .stream()
                .collect(Collectors.groupingBy(
                        Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toSet())));
        for (StreamRow kept : to.database().alone(session -> StreamRow.read(session, streams))) {
            boolean clashes = from.database()
                    .alone(session -> StreamRow.read(session, Map.of(kept.destination(), Set.of(kept.shard()))).stream()
                            .filter(old -> !old.producer().equals(kept.producer()))
                            .flatMap(old -> Messages.describe(
                                    session,
                                    old.stamps().stream()
                                            .map(StreamRow.Stamp::id)
                                            .toList())
                                    .values()
                                    .stream())
                            .anyMatch(row -> !row.isParked()));
            if (clashes) {
                throw new IllegalStateException(
                        "Both wheels deliver to one topic exactly once, and the old one was stopped in mid-publish. Let it deliver once more, stop it in good order, and run the move again.");
            }
        }
    }

    /** A topic is paused if it was in either wheel. The new wheel's own rate stands. */
    private void moveFlows() {
        List<Map.Entry<Topics.Topic, Operations.Flow>> flows = from.database()
                .alone(session -> session.query(
                        "SELECT " + Topics.columns("f.destination")
                                + ", f.paused, f.per_second FROM delay_flow f WHERE f.paused OR f.per_second IS NOT NULL",
                        row -> Map.entry(
                                Topics.Topic.read(row),
                                new Operations.Flow(row.nextBoolean(), row.nextDoubleOrNull()))));
        to.database().alone(session -> {
            flows.forEach(flow -> {
                long id = Topics.store(session, to.catalog(), flow.getKey().to());
                Operations.Flow own = Flows.read(session, id);
                Flows.set(session, id, "paused", own.paused() || flow.getValue().paused());
                if (own.perSecond() == null) {
                    Flows.set(session, id, "per_second", flow.getValue().perSecond());
                }
            });
            return true;
        });
        from.database().alone(session -> session.update("DELETE FROM delay_flow"));
    }

    /** For what keeps a replay or intake from doubling a message. Two wheels must never have one producer name. */
    private void moveAll(Table table, int keyColumns) {
        while (true) {
            List<Object[]> rows =
                    from.database().alone(session -> session.query(table.select() + " LIMIT ?", table::read, PAGE));
            if (rows.isEmpty()) {
                return;
            }
            to.database().alone(session -> {
                rows.forEach(row -> session.dialect().insertIfAbsent(session, table, row));
                return true;
            });
            from.database().alone(session -> {
                session.dialect()
                        .deleteRows(
                                session,
                                table.first(keyColumns),
                                rows.stream()
                                        .map(row -> Arrays.copyOf(row, keyColumns))
                                        .toList());
                return true;
            });
        }
    }

    /** Moves one batch and returns its ids; none once the old wheel is empty, or another run has finished. */
    private List<UUID> step(UUID after) {
        return to.database().alone(session -> {
            if (!newLock.isHeld(session)) {
                return List.of();
            }
            List<UUID> noted = session.query("SELECT id FROM delay_adopted WHERE source = ?", Row::nextId, notes);
            MovedRows batch = from.database().alone(old -> {
                MovedRows.delete(old, from, noted);
                MovedRows next = new MovedRows(old, from, after, session);
                return next.ids().isEmpty() ? new MovedRows(old, from, Ids.ZERO, session) : next;
            });
            session.update("DELETE FROM delay_adopted WHERE source = ?", notes);
            if (!batch.ids().isEmpty()) {
                batch.insert(session, to);
                session.dialect()
                        .insertRows(
                                session,
                                ADOPTED,
                                batch.ids().stream()
                                        .map(id -> new Object[] {notes, 0L, 0L, id})
                                        .toList());
            }
            return batch.ids();
        });
    }
}
