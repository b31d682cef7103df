package io.delaywheel.engine;

import io.delaywheel.cascade.Cascade;
import io.delaywheel.cascade.Sweeper;
import io.delaywheel.delivery.DeliveryLoop;
import io.delaywheel.internal.Text;
import io.delaywheel.lease.LeaseKeeper;
import io.delaywheel.spi.DeliveryListener;
import io.delaywheel.spi.Publisher;
import io.delaywheel.store.Store;
import io.delaywheel.wheel.Pointer;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** The delivering side of an instance, from one start to its stop: four threads, each with one connection at most. */
final class Machinery {

    private static final Logger log = LoggerFactory.getLogger(Engine.class);
    private static final long UPKEEP_INTERVAL_MS = 500;
    private static final Duration SETTLEMENT_INTERVAL = Duration.ofMillis(15);
    private static final Duration LEAST_STOP_WAIT = Duration.ofSeconds(2);

    private final Store store;
    private final Outages outages = new Outages();
    private final Worker leaseWorker = new Worker("delay-leases", outages);
    private final Worker upkeepWorker = new Worker("delay-cascade", outages);
    private final Worker deliveryWorker = new Worker("delay-delivery", outages);
    private final Worker settlementWorker = new Worker("delay-settlement", outages);
    private final LeaseKeeper leases;
    private final DeliveryLoop loop;
    private final Cascade cascade;
    private final Sweeper sweeper;

    Machinery(Store store, Publisher publisher, DeliveryListener listener) {
        this.store = store;
        this.leases = new LeaseKeeper(store, this::gainedShards);
        this.loop = new DeliveryLoop(store, leases, publisher, listener, deliveryWorker::wake, settlementWorker::wake);
        this.cascade = new Cascade(store, leases, loop::pollSoon);
        this.sweeper = new Sweeper(store, leases);
    }

    void hint(Pointer pointer) {
        loop.hint(pointer);
    }

    UUID self() {
        return leases.self();
    }

    void start() {
        leaseWorker.start(() -> {
            leases.tick();
            return LeaseKeeper.TICK_MS;
        });
        upkeepWorker.start(this::upkeep);
        deliveryWorker.start(loop::turn);
        settlementWorker.start(this::settle);
    }

    void step() {
        leases.tick();
        boolean more = true;
        while (more) {
            more = cascade.moveBatch() || sweeper.sweepBatch();
        }
        loop.pollSoon();
        do {
            more = loop.write();
        } while (loop.turn() == 0 || more);
    }

    /** Stops claiming, settles what is under way while the leases are still renewed, then frees the shards. */
    void stop() {
        Duration timeout = store.settings().shutdownTimeout();
        long untilNs = System.nanoTime() + timeout.toNanos();
        Duration threadWait = timeout.compareTo(LEAST_STOP_WAIT) > 0 ? timeout : LEAST_STOP_WAIT;
        boolean turnsEnded = deliveryWorker.stop(threadWait);
        boolean loopEnded = settlementWorker.stop(threadWait) && turnsEnded;
        upkeepWorker.stop(threadWait);
        if (!loopEnded || !finish(untilNs)) {
            log.warn("Stopping with publishes unsettled. The next owner of their shards repeats them.");
        }
        if (leaseWorker.stop(threadWait)) {
            try {
                leases.leave();
            } catch (DataAccessException e) {
                log.warn("The shards could not be freed, so others take them when the lease ends: {}", Text.reason(e));
            }
        }
        if (loopEnded) {
            loop.releaseLost();
        }
    }

    private boolean finish(long untilNs) {
        while (true) {
            try {
                loop.write();
                if (loop.finish()) {
                    return true;
                }
            } catch (DataAccessException e) {
                outages.failed("stop", e);
            }
            if (System.nanoTime() - untilNs >= 0 || Thread.currentThread().isInterrupted()) {
                return false;
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
        }
    }

    /** A trickle of answers is gathered into fewer transactions. A burst takes longer to write, and so never rests. */
    private long settle() {
        long startedNs = System.nanoTime();
        if (!loop.write()) {
            return UPKEEP_INTERVAL_MS;
        }
        LockSupport.parkNanos(SETTLEMENT_INTERVAL.toNanos() - (System.nanoTime() - startedNs));
        return 0;
    }

    /** Work with time in hand rests as long as it ran, which leaves the database to live traffic half of the time. */
    private long upkeep() {
        long startedMs = store.clock().elapsedMs();
        if (!cascade.moveBatch() && !sweeper.sweepBatch()) {
            return UPKEEP_INTERVAL_MS;
        }
        return cascade.hasTimeInHand() ? Math.min(store.clock().elapsedMs() - startedMs, UPKEEP_INTERVAL_MS) : 0;
    }

    private void gainedShards() {
        upkeepWorker.wake();
        loop.pollSoon();
    }
}
