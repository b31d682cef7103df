package io.delaywheel.internal.upkeep;

import static java.util.Objects.requireNonNullElse;

import io.delaywheel.internal.FirstTimes;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.schema.Addition;
import io.delaywheel.internal.series.Series;
import io.delaywheel.internal.series.SeriesBatch;
import io.delaywheel.internal.series.Waking;
import io.delaywheel.internal.tables.SeriesRow;
import io.delaywheel.internal.tables.SeriesTable;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.wheel.Level;
import io.delaywheel.internal.wheel.Pointer;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stores the coming occurrences of all series, a batch at a time. Every instance does, and each steps over the others. */
public final class SeriesKeeper {

    private static final Logger log = LoggerFactory.getLogger(SeriesKeeper.class);
    private static final int BATCH = 500;
    private static final long LONGEST_REST_MS = 1_000;
    private static final long FAILURE_WAIT_MS = 5_000;

    /** With more time in hand than this, it leaves half of its time to live traffic. */
    private static final long COMFORTABLE_LEAD_MS = 60_000;

    private final FirstTimes warnings = new FirstTimes();
    private final Store store;
    private final Consumer<Pointer> onStored;
    private long nextMs = Long.MIN_VALUE;

    /** One after a failure, so that a series which the database refuses holds up no other. */
    private int size = BATCH;

    private List<SeriesRow> locked = List.of();

    /** @param onStored hears of each occurrence that was stored on the finest level */
    public SeriesKeeper(Store store, Consumer<Pointer> onStored) {
        this.store = store;
        this.onStored = onStored;
    }

    /** Does one batch if it is time for one, and returns how many milliseconds the next call may wait. */
    public long keepUp() {
        long startedMs = store.clock().elapsedMs();
        if (startedMs >= nextMs) {
            nextMs = startedMs + store.pace().seriesMs();
            SeriesBatch.Done done = batch(false, false);
            long endedMs = store.clock().elapsedMs();
            long nowMs = store.clock().nowMs();
            if (done.cutShort()) {
                boolean inHand = locked.stream()
                        .allMatch(row -> row.dueMs() == null || row.dueMs() > nowMs + COMFORTABLE_LEAD_MS);
                nextMs = endedMs + (inHand ? Math.min(LONGEST_REST_MS, endedMs - startedMs) : 0);
            } else {
                nextMs = endedMs + Math.min(store.pace().seriesMs(), Math.max(nowMs, done.wakeMs()) - nowMs);
            }
        }
        return nextMs - store.clock().elapsedMs();
    }

    /** Does all that is due, on the calling thread. */
    public void catchUp(boolean onTime) {
        boolean more = true;
        while (more) {
            more = batch(false, onTime).cutShort();
        }
    }

    /** Looks at once at series that wait for their occurrences to leave, and tells whether one could go on. */
    public boolean hurry(boolean onTime) {
        return !batch(true, onTime).added().isEmpty();
    }

    /** @param onTime whether the times that a stepped clock has leapt count as met */
    private SeriesBatch.Done batch(boolean owing, boolean onTime) {
        locked = List.of();
        if (!store.compatibility().has(Addition.SERIES)
                || store.compatibility().fault().isPresent()) {
            return SeriesBatch.Done.NOTHING;
        }
        long nowMs = store.clock().nowMs();
        try {
            SeriesBatch.Done done = store.database().guarded(session -> {
                locked = owing
                        ? SeriesTable.lockOwing(session, nowMs, size)
                        : SeriesTable.lockWaking(session, nowMs, size);
                return new SeriesBatch(session, store, nowMs)
                        .run(locked, locked.size() == size, onTime ? Series::keepUpAsIfOnTime : Series::keepUp);
            });
            size = Math.min(BATCH, 2 * size);
            done.added().stream()
                    .filter(pointer -> Level.place(nowMs, pointer.dueMs()) == Level.SECONDS)
                    .forEach(onStored);
            return done;
        } catch (RuntimeException e) {
            if (locked.isEmpty()) {
                throw e;
            }
            size = 1;
            if (locked.size() == 1) {
                putOff(locked.get(0), nowMs, e);
            }
            return SeriesBatch.Done.FAILED;
        }
    }

    /** If this works, the database is up and refuses this series alone. The longer that has lasted, the longer it waits. */
    private void putOff(SeriesRow series, long nowMs, RuntimeException failure) {
        long owingSinceMs = Math.min(nowMs, requireNonNullElse(series.dueMs(), nowMs));
        long wakeMs = Math.max(nowMs + FAILURE_WAIT_MS, Waking.againAtMs(owingSinceMs, nowMs));
        store.database().runGuarded(session -> SeriesTable.postpone(session, series.id(), wakeMs));
        if (warnings.isFirst(series.id())) {
            log.warn(
                    "The series {} cannot store its occurrences, and is tried again: {}",
                    series.id(),
                    Text.reason(failure));
        }
    }
}
