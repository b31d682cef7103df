package io.delaywheel.internal.upkeep;

import io.delaywheel.internal.FirstTimes;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.schema.Addition;
import io.delaywheel.internal.tables.BulkTable;
import io.delaywheel.internal.tables.EndingTable;
import io.delaywheel.internal.tables.HistoryRule;
import io.delaywheel.internal.tables.OutageTable;
import io.delaywheel.internal.tables.Store;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataAccessResourceFailureException;

/** Deletes what has served its time: old endings, dropped or forgotten jobs, and the outages of instances that are gone. */
public final class Pruner {

    private static final Logger log = LoggerFactory.getLogger(Pruner.class);
    private static final int BATCH = 2_000;

    private static final long LEFTOVERS_INTERVAL_MS = 60_000;
    private static final long START_OVER_MS = 10 * 60_000;
    private static final long JOB_LIFE_MS = Duration.ofDays(7).toMillis();

    private final FirstTimes warnings = new FirstTimes();
    private final Store store;
    private long nextMs = Long.MIN_VALUE;
    private long leftoversMs = Long.MIN_VALUE;
    private long startOverMs = Long.MIN_VALUE;

    /** Where the next batch starts, so that it does not pass the deleted rows that an old snapshot keeps. */
    private EndingTable.Key after = EndingTable.Key.FIRST;

    public Pruner(Store store) {
        this.store = store;
    }

    /** Does one batch if it is time for one, and returns how many milliseconds the next call may wait. */
    public long keepUp() {
        long startedMs = store.clock().elapsedMs();
        if (startedMs >= nextMs) {
            boolean more = batch(startedMs);
            long endedMs = store.clock().elapsedMs();
            long intervalMs = store.pace().pruningMs();
            nextMs = endedMs + (more ? Math.min(intervalMs, endedMs - startedMs) : intervalMs);
        }
        return nextMs - store.clock().elapsedMs();
    }

    /** Does all that is due, on the calling thread. */
    public void catchUp() {
        long waitMs = 0;
        while (waitMs <= 0) {
            waitMs = keepUp();
        }
    }

    /** A failure here must not hold up the cascade, which shares the thread. */
    private boolean batch(long elapsedMs) {
        if (store.compatibility().fault().isPresent()) {
            return false;
        }
        try {
            boolean more = store.compatibility().has(Addition.HISTORY) && pruneEndings(elapsedMs);
            return (elapsedMs >= leftoversMs && pruneLeftovers(elapsedMs)) || more;
        } catch (DataAccessException e) {
            if (!(e instanceof DataAccessResourceFailureException) && warnings.isFirst(e.getClass())) {
                log.warn("Old history or jobs cannot be deleted, and it is tried again: {}", Text.reason(e));
            }
            return false;
        }
    }

    private boolean pruneEndings(long elapsedMs) {
        if (elapsedMs >= startOverMs) {
            startOverMs = elapsedMs + START_OVER_MS;
            after = EndingTable.Key.FIRST;
        }
        List<EndingTable.Key> pruned = store.database().guarded(session -> {
            HistoryRule rule = store.history().rule(session);
            return rule.exists()
                    ? EndingTable.prune(
                            session, after, rule.oldestMs(store.clock().nowMs()), BATCH)
                    : List.of();
        });
        if (!pruned.isEmpty()) {
            after = pruned.get(pruned.size() - 1);
        }
        return pruned.size() == BATCH;
    }

    private boolean pruneLeftovers(long elapsedMs) {
        leftoversMs = elapsedMs + LEFTOVERS_INTERVAL_MS;
        boolean more = store.compatibility().has(Addition.OPERATORS)
                && store.database()
                        .guarded(session -> OutageTable.prune(session, BATCH)
                                || BulkTable.prune(session, store.clock().nowMs() - JOB_LIFE_MS));
        leftoversMs = more ? elapsedMs : leftoversMs;
        return more;
    }
}
