package io.delaywheel.internal.admin;

import io.delaywheel.internal.Text;
import io.delaywheel.internal.admin.SnapshotWatch.Sighting;
import io.delaywheel.internal.jdbc.PostgresDialect;
import io.delaywheel.internal.jdbc.Session;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds what holds PostgreSQL's vacuum back, in views that every user may read unless that was revoked. */
final class PostgresSnapshots implements SnapshotWatch.Probe {

    /** The tables that are read from their dead end. They are vacuumed at 10,000 dead rows, whatever their size. */
    private static final List<String> TABLES =
            List.of("delay_wheel_seconds", "delay_wheel_minutes", "delay_stale_pointer");

    /**
     * A transaction that has written counts in any database of the server, since every snapshot starts at it. For the
     * same reason it comes first among equals. A standby's sender has no database, and vacuums ignore each other.
     */
    private static final String OLDEST = """
            SELECT kind, name, horizon::text::bigint, txid_snapshot_xmax(txid_current_snapshot()),
                   COALESCE((EXTRACT(EPOCH FROM clock_timestamp() - since) * 1000)::bigint, 0)
            FROM (SELECT 1 AS rank, 'process' AS kind, pid::text AS name, backend_xid AS horizon, xact_start AS since
                  FROM pg_stat_activity
                  UNION ALL SELECT 1, 'prepared transaction', gid, transaction, prepared FROM pg_prepared_xacts
                  UNION ALL SELECT 2, 'replication slot', slot_name::text, xmin, NULL FROM pg_replication_slots
                  UNION ALL SELECT 3, CASE WHEN datname IS NULL THEN 'the standby behind process' ELSE 'process' END,
                                   pid::text, backend_xmin, xact_start
                  FROM pg_stat_activity
                  WHERE (datname = current_database() OR datname IS NULL) AND pid <> pg_backend_pid()
                        AND pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum)) holders
            WHERE horizon IS NOT NULL ORDER BY age(horizon) DESC, rank, since LIMIT 1""";

    private final int manyRows;
    private @Nullable Mark mark;

    /**
     * What holds the oldest snapshot.
     *
     * @param horizon the first transaction whose deletes it may still need
     * @param newest where a snapshot that is taken now ends
     */
    private record Holder(String name, long horizon, long newest, long openMs) {}

    /** A time, and the first transaction that had not ended by then. A snapshot that starts before it is older. */
    private record Mark(long timeMs, long transaction) {}

    PostgresSnapshots(int manyRows) {
        this.manyRows = manyRows;
    }

    @Override
    public Optional<Sighting> look(Session session, long nowMs) {
        long deadRows = PostgresDialect.estimateDeadRows(session, TABLES);
        return deadRows < manyRows
                ? Optional.empty()
                : oldest(session)
                        .map(holder ->
                                new Sighting(holder.name(), watchedMs(holder, nowMs), holder.openMs(), deadRows));
    }

    private static Optional<Holder> oldest(Session session) {
        return session.first(OLDEST, row -> {
            String kind = row.nextText();
            String name = row.nextText();
            return new Holder(
                    kind + " " + (kind.endsWith("process") ? name : Text.quote(name)),
                    row.nextLong(),
                    row.nextLong(),
                    row.nextLong());
        });
    }

    private long watchedMs(Holder holder, long nowMs) {
        // The horizon has only the low 32 bits of a transaction's number.
        long horizon = holder.newest() + (int) (holder.horizon() - holder.newest());
        if (mark == null || horizon >= mark.transaction()) {
            mark = new Mark(nowMs, holder.newest());
        }
        return nowMs - mark.timeMs();
    }
}
