package io.delaywheel.internal.runtime;

import io.delaywheel.EngineSettings;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.delivery.DeliveryLoop;
import io.delaywheel.internal.lease.LeaseKeeper;
import io.delaywheel.internal.ledger.Lane;
import io.delaywheel.internal.ledger.Ledger;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.wheel.Pointer;
import io.delaywheel.spi.Publisher;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * The delivering side of an instance, from one start to its stop: four workers, each with one connection at most. The
 * thread that renews the leases watches the other three, and holds no shard while one of them is stalled.
 */
public final class Supervisor {

    private static final Logger log = LoggerFactory.getLogger(OutageLog.ENGINE_LOGGER);

    private static final Duration LEAST_STOP_WAIT = Duration.ofSeconds(2);

    private final Store store;
    private final OutageLog outages;
    private final Duration stallLimit;
    private final Worker leaseWorker;
    private final Worker upkeepWorker;
    private final LeaseKeeper leases;
    private final Supplier<DeliveryThreads> newDelivery;
    private final Upkeep upkeep;
    private volatile DeliveryThreads delivery;
    private boolean stopping;

    /** Loops that were replaced, and whose thread is still in the publisher. */
    private final List<DeliveryThreads> leftBehind = new ArrayList<>();

    private boolean stoodDown;
    private long stoodDownNs;

    public Supervisor(Store store, Publisher publisher, Listeners listener, @Nullable Sharing sharing) {
        this.store = store;
        this.outages = new OutageLog(listener.wheel());
        this.stallLimit = store.settings().lease().multipliedBy(2);
        this.leaseWorker = new Worker("delay-leases", outages, stallLimit, sharing);
        this.upkeepWorker = new Worker("delay-cascade", outages, stallLimit, sharing);
        this.leases = new LeaseKeeper(store, this::gainedShards);
        Ledger ledger = new Ledger(store);
        this.upkeep = new Upkeep(store, ledger, leases, this::loop, listener.down());
        this.newDelivery = () -> new DeliveryThreads(
                ledger, leases, publisher, listener, this::hurrySurvey, outages, stallLimit, sharing);
        this.delivery = newDelivery.get();
    }

    public static Duration threadWait(EngineSettings settings) {
        Duration timeout = settings.shutdownTimeout();
        return timeout.compareTo(LEAST_STOP_WAIT) > 0 ? timeout : LEAST_STOP_WAIT;
    }

    public void hint(Pointer pointer) {
        loop().hint(Lane.of(pointer), pointer.dueMs());
    }

    public UUID self() {
        return leases.self();
    }

    /** Why this instance does not deliver, if one of its threads has stopped turning. */
    public Optional<String> stall() {
        return delivery.stall()
                .or(upkeepWorker::stall)
                .map(reason -> reason + " This instance leaves its shards to others until that passes.");
    }

    public void start() {
        delivery.start();
        upkeepWorker.start(() -> Math.max(0, upkeep.turn()));
        leaseWorker.start(() -> {
            stall().ifPresentOrElse(this::standDown, this::keepLeases);
            return store.pace().leaseMs();
        });
    }

    /**
     * Does all that is due, on the calling thread.
     *
     * @param onTime whether the times of series that the clock has leapt count as met
     */
    public void step(boolean onTime) {
        leases.tick();
        upkeep.catchUp(onTime);
        upkeep.hurrySurvey();
        DeliveryLoop loop = loop();
        loop.pollSoon();
        boolean more;
        do {
            more = loop.write();
            more |= upkeep.finishSurvey();
        } while (loop.turn(() -> true) == 0 || more || upkeep.hurrySeries(onTime));
        upkeep.reportOutages();
    }

    /** Stops claiming, settles what is under way while the leases are still renewed, then frees the shards. */
    public void stop() {
        long untilNs = System.nanoTime() + store.settings().shutdownTimeout().toNanos();
        Duration threadWait = threadWait(store.settings());
        synchronized (this) {
            stopping = true;
        }
        boolean loopEnded = delivery.stop(threadWait);
        upkeepWorker.stop(threadWait);
        if (!loopEnded || !finish(delivery.loop(), untilNs)) {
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
            delivery.loop().releaseLost();
        }
        delivery.loop().end();
    }

    private void keepLeases() {
        if (stoodDown) {
            stoodDown = false;
            log.info("This instance turns again, and takes its share of the shards.");
        }
        leases.tick();
    }

    private void standDown(String reason) {
        if (stoodDown) {
            replaceIfStuckInPublisher();
            return;
        }
        stoodDown = true;
        stoodDownNs = System.nanoTime();
        log.error("{}", reason);
        leases.abandon();
    }

    /**
     * There may be no other instance, so a call that never returns is left behind. Its loop has lost every lease and can
     * do no harm. The wait doubles with each thread that is still stuck, which keeps them few.
     */
    private synchronized void replaceIfStuckInPublisher() {
        leftBehind.removeIf(former -> !former.isAlive());
        boolean waited = (System.nanoTime() - stoodDownNs) >> leftBehind.size() > stallLimit.toNanos();
        if (waited && !stopping && delivery.isStuckInPublisher()) {
            log.warn("A call of the publisher does not return. Delivery goes on without it, on a new thread.");
            delivery.dismiss();
            leftBehind.add(delivery);
            delivery = newDelivery.get();
            delivery.start();
        }
    }

    private boolean finish(DeliveryLoop loop, long untilNs) {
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

    private DeliveryLoop loop() {
        return delivery.loop();
    }

    private void hurrySurvey() {
        upkeep.hurrySurvey();
        upkeepWorker.wake();
    }

    private void gainedShards() {
        upkeep.gainedShards();
        upkeepWorker.wake();
        loop().pollSoon();
    }
}
