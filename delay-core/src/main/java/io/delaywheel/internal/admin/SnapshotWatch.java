package io.delaywheel.internal.admin;

import io.delaywheel.WheelStatus.OldSnapshot;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.jdbc.Database;
import io.delaywheel.internal.jdbc.Session;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * Notices a snapshot that keeps the database from removing deleted rows, which every read of the wheel then passes over.
 *
 * <p>It compares readings. A server may hide when another user's transaction began, and the start of one says little:
 * under READ COMMITTED it takes a new snapshot for each statement.
 */
final class SnapshotWatch {

    private static final Logger log = LoggerFactory.getLogger(SnapshotWatch.class);

    private static final Duration OLD = Duration.ofMinutes(1);

    /** A refusal goes to the server's log, and makes some pools discard the connection. So it is seldom repeated. */
    private static final Duration REST_AFTER_REFUSAL = Duration.ofMinutes(10);

    private final Database database;
    private final @Nullable Probe probe;
    private final ReentrantLock reading = new ReentrantLock();
    private long restUntilMs = Long.MIN_VALUE;
    private volatile @Nullable OldSnapshot latest;

    /** One kind of database's view of its oldest snapshot. One thread at a time calls it. */
    interface Probe {
        /** The oldest snapshot, if many rows wait for it. */
        Optional<Sighting> look(Session session, long nowMs);
    }

    /**
     * A snapshot that many rows wait for.
     *
     * @param watchedMs for how long the readings have shown it to hold rows back
     * @param openMs for how long its transaction has been open; zero if the server does not tell
     */
    record Sighting(String holder, long watchedMs, long openMs, long deadRows) {}

    SnapshotWatch(Database database, int deadRows) {
        this.database = database;
        this.probe = switch (database.dialect().kind()) {
            case POSTGRESQL -> new PostgresSnapshots(deadRows);
            case MYSQL -> new MySqlSnapshots(deadRows);
            case H2 -> null;
        };
    }

    /** It takes a transaction of its own, which a refusal may end. A caller who finds another at it gets the last reading. */
    @Nullable
    OldSnapshot read(long nowMs) {
        if (probe != null && reading.tryLock()) {
            try {
                latest = nowMs < restUntilMs ? null : look(probe, nowMs);
            } finally {
                reading.unlock();
            }
        }
        return latest;
    }

    private @Nullable OldSnapshot look(Probe probe, long nowMs) {
        try {
            return database.guarded(session -> probe.look(session, nowMs))
                    .filter(seen -> seen.watchedMs() >= OLD.toMillis())
                    .map(seen -> new OldSnapshot(
                            seen.holder(),
                            Duration.ofMillis(Math.max(seen.watchedMs(), seen.openMs())),
                            seen.deadRows()))
                    .orElse(null);
        } catch (DataAccessException e) {
            if (restUntilMs == Long.MIN_VALUE) {
                log.info(
                        "The status cannot report old snapshots, since the database does not show its transactions."
                                + " Delivery does not need that. Cause: {}",
                        Text.reason(e));
            }
            restUntilMs = nowMs + REST_AFTER_REFUSAL.toMillis();
            return null;
        }
    }
}
