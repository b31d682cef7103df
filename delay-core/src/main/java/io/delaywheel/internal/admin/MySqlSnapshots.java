package io.delaywheel.internal.admin;

import io.delaywheel.internal.admin.SnapshotWatch.Sighting;
import io.delaywheel.internal.jdbc.Session;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds what holds InnoDB's purge back, which takes the PROCESS privilege.
 *
 * <p>InnoDB counts no dead rows. Its history list counts transactions, and a burst of ours has few. So the measure is the
 * rows that the server has deleted while one transaction was open and the list never shrank, or else a long list.
 */
final class MySqlSnapshots implements SnapshotWatch.Probe {

    /** Under READ COMMITTED only a running statement has a snapshot. The start is in the server's own time zone. */
    private static final String OLDEST = """
            SELECT trx_mysql_thread_id, TO_SECONDS(trx_started),
                   TIMESTAMPDIFF(SECOND, trx_started, CONVERT_TZ(NOW(), @@SESSION.time_zone, 'SYSTEM')) * 1000,
                   (SELECT m.count FROM information_schema.innodb_metrics m WHERE m.name = 'trx_rseg_history_len')
            FROM information_schema.innodb_trx
            WHERE trx_mysql_thread_id NOT IN (0, CONNECTION_ID())
                  AND (trx_isolation_level IN ('REPEATABLE READ', 'SERIALIZABLE') OR trx_query IS NOT NULL)
            ORDER BY trx_started, trx_mysql_thread_id LIMIT 1""";

    private final int manyRows;
    private @Nullable Mark mark;
    private long lastHistory;

    private record Transaction(long connection, long started) {}

    private record Oldest(Transaction transaction, long openMs, long history) {}

    /** When a transaction was first seen to hold the purge back, and how many rows the server had deleted by then. */
    private record Mark(Transaction transaction, long timeMs, long deleted) {}

    MySqlSnapshots(int manyRows) {
        this.manyRows = manyRows;
    }

    @Override
    public Optional<Sighting> look(Session session, long nowMs) {
        Oldest oldest = session.first(
                        OLDEST,
                        row -> new Oldest(
                                new Transaction(row.nextLong(), row.nextLong()), row.nextLong(), row.nextLong()))
                .orElse(null);
        if (oldest == null) {
            return Optional.empty();
        }
        long deleted = deletedRows(session);
        if (mark == null || !mark.transaction().equals(oldest.transaction()) || oldest.history() < lastHistory) {
            mark = new Mark(oldest.transaction(), nowMs, deleted);
        }
        lastHistory = oldest.history();
        long deadRows = Math.max(deleted - mark.deleted(), oldest.history());
        return deadRows < manyRows
                ? Optional.empty()
                : Optional.of(new Sighting(
                        "connection " + oldest.transaction().connection(),
                        nowMs - mark.timeMs(),
                        oldest.openMs(),
                        deadRows));
    }

    private static long deletedRows(Session session) {
        return session.first("SHOW GLOBAL STATUS LIKE 'Handler_delete'", row -> {
                    row.nextText();
                    return row.nextLong();
                })
                .orElse(0L);
    }
}
