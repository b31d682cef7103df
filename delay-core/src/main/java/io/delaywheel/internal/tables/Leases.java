package io.delaywheel.internal.tables;

import io.delaywheel.internal.jdbc.Chunks;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.schema.Addition;
import io.delaywheel.internal.schema.Compatibility;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Statements on {@code delay_instance} and {@code delay_lease}. */
public final class Leases {

    private static final String UNRECORDED = "COALESCE(recorded, 0) <> epoch";

    /** The lease of the instance that an unfinished move poses as. */
    public static final long MOVE_LEASE_MS = Duration.ofDays(50 * 365).toMillis();

    private Leases() {}

    /** An instance that delivers. */
    public record Instance(UUID id, long heartbeat, long leaseMs) {}

    /** A shard with its owner, if it has one. */
    public record Shard(int shard, @Nullable UUID owner, long epoch) {}

    /** Adds an instance. */
    public static void join(Session session, UUID id, String name, long leaseMs, long nowMs) {
        session.update(
                "INSERT INTO delay_instance (id, name, heartbeat, lease_ms, seen) VALUES (?, ?, 0, ?, ?)",
                id,
                name,
                leaseMs,
                nowMs);
    }

    /** Notes the revision of an instance's code, which needs its addition, and tells whether the instance has joined. */
    public static boolean announce(Session session, UUID id) {
        return session.update("UPDATE delay_instance SET revision = ? WHERE id = ?", Compatibility.REVISION, id) == 1;
    }

    /** Raises an instance's heartbeat if it is still there and the tables still have its format, and tells whether it did. */
    public static boolean renew(Session session, UUID id, long nowMs) {
        String sql = """
                UPDATE delay_instance SET heartbeat = heartbeat + 1, seen = ?
                WHERE id = ? AND NOT EXISTS (SELECT 1 FROM delay_wheel WHERE format <> ?)""";
        return session.update(sql, nowMs, id, Compatibility.FORMAT) == 1;
    }

    /** Removes an instance unless its heartbeat has moved, and tells whether it did. */
    public static boolean evict(Session session, Instance instance) {
        return session.update(
                        "DELETE FROM delay_instance WHERE id = ? AND heartbeat = ?",
                        instance.id(),
                        instance.heartbeat())
                == 1;
    }

    /** Removes an instance and frees its shards. */
    public static void leave(Session session, Store store, UUID id) {
        keepRecord(session, store, "owner = ?", id);
        session.update("UPDATE delay_lease SET owner = NULL, epoch = epoch + 1 WHERE owner = ?", id);
        session.update("DELETE FROM delay_instance WHERE id = ?", id);
    }

    /** Every instance. */
    public static List<Instance> instances(Session session) {
        return session.query(
                "SELECT id, heartbeat, lease_ms FROM delay_instance",
                row -> new Instance(row.nextId(), row.nextLong(), row.nextLong()));
    }

    /** The names of the instances that were seen within their lease. */
    public static List<String> living(Session session, long nowMs) {
        return session.query("SELECT name FROM delay_instance WHERE seen + lease_ms > ?", Row::nextText, nowMs);
    }

    /** Every shard. */
    public static List<Shard> shards(Session session) {
        return session.query("SELECT shard, owner, epoch FROM delay_lease ORDER BY shard", Leases::read);
    }

    /**
     * Gives shards to an owner, or to nobody, if they are still as they were read and no write holds them.
     *
     * @return the shards that changed, as they are now
     */
    public static List<Shard> transfer(Session session, Store store, List<Shard> shards, @Nullable UUID owner) {
        List<Shard> unchanged = lock(session, shards, "FOR UPDATE SKIP LOCKED");
        if (!unchanged.isEmpty()) {
            keepRecord(
                    session,
                    store,
                    "shard IN (" + Chunks.repeat("?", ", ", unchanged.size()) + ")",
                    unchanged.stream().map(Shard::shard).toArray());
        }
        List<Shard> moved = unchanged.stream()
                .map(shard -> new Shard(shard.shard(), owner, shard.epoch() + 1))
                .toList();
        session.batch(
                "UPDATE delay_lease SET owner = ?, epoch = ? WHERE shard = ?",
                moved.stream()
                        .map(shard -> new Object[] {owner, shard.epoch(), shard.shard()})
                        .toList());
        return moved;
    }

    /**
     * Notes that the next epoch of some shards comes from code that writes history. If their last one did not, endings
     * may be missing until now.
     */
    private static void keepRecord(Session session, Store store, String condition, Object... arguments) {
        if (store.compatibility().has(Addition.HISTORY)) {
            if (session.first(
                            "SELECT 1 FROM delay_lease WHERE " + UNRECORDED + " AND " + condition,
                            Row::nextInt,
                            arguments)
                    .isPresent()) {
                HistoryRule.incompleteUntil(session, store.clock().read(session));
            }
            session.update(
                    "UPDATE " + session.dialect().byPrimaryKey("delay_lease", "l") + " SET recorded = epoch + 1 WHERE "
                            + condition,
                    arguments);
        }
    }

    /** Whether each shard was last in the hands of code that writes history. */
    static boolean allRecord(Session session) {
        return session.first("SELECT 1 FROM delay_lease WHERE " + UNRECORDED, Row::nextInt)
                .isEmpty();
    }

    /** The shards that are still as given, which nobody can now take before this transaction ends. */
    public static List<Shard> fence(Session session, List<Shard> shards) {
        return lock(session, shards, session.dialect().shareLock());
    }

    private static List<Shard> lock(Session session, List<Shard> shards, String lock) {
        if (shards.isEmpty()) {
            return List.of();
        }
        String sql = "SELECT shard, owner, epoch FROM %s WHERE shard IN (%s) %s"
                .formatted(
                        session.dialect().byPrimaryKey("delay_lease", "l"),
                        Chunks.repeat("?", ", ", shards.size()),
                        lock);
        List<Shard> current = session.query(
                sql, Leases::read, shards.stream().map(Shard::shard).sorted().toArray());
        current.retainAll(shards);
        return current;
    }

    private static Shard read(Row row) throws SQLException {
        return new Shard(row.nextInt(), row.nextIdOrNull(), row.nextLong());
    }
}
