package io.delaywheel.internal.runtime;

import io.delaywheel.internal.WheelClock;
import io.delaywheel.internal.delivery.DeliveryLoop;
import io.delaywheel.internal.lease.LeaseKeeper;
import io.delaywheel.internal.ledger.Lane;
import io.delaywheel.internal.ledger.Ledger;
import io.delaywheel.internal.tables.Pace;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.upkeep.Cascade;
import io.delaywheel.internal.upkeep.OutageReporter;
import io.delaywheel.internal.upkeep.Pruner;
import io.delaywheel.internal.upkeep.RevisionAnnouncer;
import io.delaywheel.internal.upkeep.SeriesKeeper;
import io.delaywheel.internal.upkeep.Survey;
import io.delaywheel.internal.upkeep.Sweeper;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** The work beside the delivery loop, which shares one thread: the survey, the cascade, the sweeping, series and pruning. */
final class Upkeep {

    private static final long LONGEST_REST_MS = 500;

    private final Pace pace;

    private final WheelClock clock;
    private final Survey survey;
    private final Cascade cascade;
    private final Sweeper sweeper;
    private final SeriesKeeper series;
    private final RevisionAnnouncer announcer;
    private final Pruner pruner;
    private final OutageReporter outages;
    private final AtomicBoolean gainedShards = new AtomicBoolean();
    private long nextMoveMs = Long.MIN_VALUE;

    /**
     * Puts the upkeep together.
     *
     * @param loop gives the delivery loop of the moment
     * @param down a live view of why destinations are down
     */
    Upkeep(Store store, Ledger ledger, LeaseKeeper leases, Supplier<DeliveryLoop> loop, Map<Long, String> down) {
        this.clock = store.clock();
        this.pace = store.pace();
        this.survey = new Survey(ledger, head -> loop.get().hint(head.lane(), head.dueMs()));
        this.cascade = new Cascade(
                ledger,
                leases,
                pointer -> loop.get().hint(Lane.of(pointer), pointer.dueMs()),
                () -> loop.get().pollSoon());
        this.sweeper = new Sweeper(store, leases);
        this.series = new SeriesKeeper(store, pointer -> loop.get().hint(Lane.of(pointer), pointer.dueMs()));
        this.announcer = new RevisionAnnouncer(store, leases);
        this.pruner = new Pruner(store);
        this.outages = new OutageReporter(store, leases, down);
    }

    /** Any thread may call it. */
    void hurrySurvey() {
        survey.hurry();
    }

    /** Any thread may call it. */
    void gainedShards() {
        gainedShards.set(true);
        survey.hurry();
    }

    /**
     * Does a little of what is due. Work with time in hand rests as long as it ran, which leaves the database to live
     * traffic half of the time.
     *
     * @return how many milliseconds the next turn may wait
     */
    long turn() {
        announcer.keepUp();
        long surveyInMs = survey.keepUp();
        long startedMs = clock.elapsedMs();
        if (gainedShards.getAndSet(false) || startedMs >= nextMoveMs) {
            boolean moved = cascade.moveBatch() || sweeper.sweepBatch();
            long tookMs = clock.elapsedMs() - startedMs;
            long restMs = cascade.hasTimeInHand() ? Math.min(tookMs, LONGEST_REST_MS) : 0;
            nextMoveMs = startedMs + tookMs + (moved ? restMs : pace.cascadeMs());
        }
        outages.keepUp();
        long othersInMs = Math.min(series.keepUp(), pruner.keepUp());
        return Math.min(othersInMs, Math.min(startedMs + surveyInMs, nextMoveMs) - clock.elapsedMs());
    }

    /** Moves and sweeps all that is due, on the calling thread. */
    void catchUp(boolean onTime) {
        announcer.keepUp();
        series.catchUp(onTime);
        pruner.catchUp();
        boolean more = true;
        while (more) {
            more = cascade.moveBatch() || sweeper.sweepBatch();
        }
    }

    void reportOutages() {
        outages.write();
    }

    /** Lets series that had too many occurrences waiting go on, and tells whether one did. */
    boolean hurrySeries(boolean onTime) {
        return series.hurry(onTime);
    }

    /** Ends a round of the survey that was asked for, on the calling thread, and tells whether there was one. */
    boolean finishSurvey() {
        boolean any = survey.isHurried();
        if (any) {
            survey.hurry();
        }
        while (survey.isHurried()) {
            survey.keepUp();
        }
        return any;
    }
}
