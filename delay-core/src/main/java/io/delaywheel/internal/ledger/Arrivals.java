package io.delaywheel.internal.ledger;

import io.delaywheel.Operations;
import io.delaywheel.StoredMessage;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.schema.Addition;
import io.delaywheel.internal.tables.Ids;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.wheel.Hashes;
import io.delaywheel.internal.wheel.Level;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the pointers that are new on the finest level, at a cost that follows their number.
 *
 * <p>On PostgreSQL each pointer names the transaction that wrote it, and the new ones are those of the transactions that
 * have ended between two snapshots. That is exact, however late one commits. Elsewhere it goes by the time in a message's
 * id, which misses moves, slow commits and senders with a wrong clock. Those are left to the survey of all heads.
 */
final class Arrivals {

    /**
     * The earliest due time in each lane since a snapshot, which it takes twice as an argument. The fences keep the
     * planner on the index of arrivals, and a transaction that is still open is not looked for.
     */
    static final String SINCE_SNAPSHOT = """
            SELECT destination, shard, MIN(due) AS due FROM (
              (SELECT destination, shard, due FROM delay_wheel_seconds
               WHERE arrived >= pg_snapshot_xmax(?::text::pg_snapshot) AND arrived < pg_snapshot_xmax(pg_current_snapshot())
               ORDER BY arrived OFFSET 0)
              UNION ALL
              SELECT p.* FROM pg_snapshot_xip(?::text::pg_snapshot) x CROSS JOIN LATERAL (
                SELECT destination, shard, due FROM delay_wheel_seconds
                WHERE arrived = x AND pg_visible_in_snapshot(x, pg_current_snapshot()) OFFSET 0) p) n
            GROUP BY destination, shard""";

    /** Allows for the time between the making of an id and its commit. */
    private static final long SLACK_MS = 250;

    /** After a longer gap, a survey costs less than a read of all that has been sent. */
    private static final long LONGEST_TURN_MS = 2_000;

    private final Store store;

    Arrivals(Store store) {
        this.store = store;
    }

    boolean areExact() {
        return store.compatibility().has(Addition.ARRIVAL_INDEX);
    }

    Poll poll(Session session, Poll.@Nullable Mark since, Map<Long, Operations.Flow> flows) {
        if (since == null && areExact()) {
            // The last poll may have failed because a restore took the addition away.
            store.compatibility().lookAgain(session);
        }
        long nowMs = store.clock().nowMs();
        if (areExact()) {
            return bySnapshot(session, since == null ? null : since.snapshot(), nowMs, flows);
        }
        Poll.Mark mark = new Poll.Mark(nowMs, null);
        return since == null
                        || since.snapshot() != null
                        || nowMs - since.atMs() > store.longestPollWaitMs() + LONGEST_TURN_MS
                ? new Poll(mark, false, List.of(), flows)
                : new Poll(mark, true, byId(session, since.atMs(), nowMs), flows);
    }

    private static Poll bySnapshot(
            Session session, @Nullable String since, long nowMs, Map<Long, Operations.Flow> flows) {
        record Found(Heads.Fine head, @Nullable String snapshot, boolean continuous) {}
        // A server that is behind the last snapshot is a copy that has taken over.
        List<Found> rows = session.query(
                "SELECT a.*, NULL, NULL FROM (" + SINCE_SNAPSHOT + ") a UNION ALL SELECT 0, 0, 0, s::text,"
                        + " pg_snapshot_xmax(s) >= pg_snapshot_xmax(?::text::pg_snapshot) FROM pg_current_snapshot() s",
                row -> new Found(Heads.Fine.read(row), row.nextTextOrNull(), row.nextBoolean()),
                since,
                since,
                since);
        Found last =
                rows.stream().filter(row -> row.snapshot() != null).findAny().orElseThrow();
        return new Poll(
                new Poll.Mark(nowMs, last.snapshot()),
                last.continuous(),
                rows.stream()
                        .filter(row -> row.snapshot() == null)
                        .map(Found::head)
                        .toList(),
                flows);
    }

    private List<Heads.Fine> byId(Session session, long sinceMs, long nowMs) {
        String sql = """
                SELECT destination, MOD(key_hash, %1$s), MIN(due) FROM %2$s
                WHERE id >= ? AND id < ? AND state = %3$s AND due < ? GROUP BY destination, MOD(key_hash, %1$s)""".formatted(
                        store.shards(),
                        session.dialect().byPrimaryKey("delay_message", "m"),
                        MessageRow.codeOf(StoredMessage.State.PENDING));
        return session.query(
                sql,
                row -> new Heads.Fine(
                        new Lane(row.nextLong(), Hashes.shard(row.nextLong(), store.shards())), row.nextLong()),
                Ids.before(sinceMs - SLACK_MS),
                Ids.before(nowMs + SLACK_MS),
                Level.MINUTES.earliestMs(nowMs));
    }
}
