package io.delaywheel.internal.runtime;

import io.delaywheel.internal.delivery.DeliveryLoop;
import io.delaywheel.internal.lease.LeaseKeeper;
import io.delaywheel.internal.ledger.Ledger;
import io.delaywheel.spi.DeliveryListener;
import io.delaywheel.spi.Publisher;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A delivery loop with its two threads: one turns it, and one writes its settlements. */
final class DeliveryThreads {

    private static final long SETTLEMENT_IDLE_MS = 500;
    private static final Duration SETTLEMENT_INTERVAL = Duration.ofMillis(15);

    private final Worker turner;
    private final Worker writer;
    private final GuardedPublisher publisher;
    private final DeliveryLoop loop;

    DeliveryThreads(
            Ledger ledger,
            LeaseKeeper leases,
            Publisher publisher,
            DeliveryListener listener,
            Runnable hurrySurvey,
            OutageLog outages,
            Duration stallLimit,
            @Nullable Sharing sharing) {
        this.turner = new Worker("delay-delivery", outages, stallLimit, sharing);
        this.writer = new Worker("delay-settlement", outages, stallLimit, sharing);
        this.publisher = new GuardedPublisher(publisher, GuardedPublisher.ANSWER_WAIT);
        this.loop = new DeliveryLoop(
                ledger,
                leases,
                this.publisher,
                listener,
                new DeliveryLoop.Calls(turner::wake, writer::wake, hurrySurvey),
                sharing == null ? null : sharing.memory());
    }

    DeliveryLoop loop() {
        return loop;
    }

    void start() {
        turner.start(() -> Math.max(0, loop.turn(Worker::progress)));
        writer.start(this::settle);
    }

    Optional<String> stall() {
        return turner.stall().or(writer::stall);
    }

    boolean isStuckInPublisher() {
        return publisher.isInCall() && turner.stall().isPresent();
    }

    /** Lets both threads finish their work, and tells whether they did so in time. */
    boolean stop(Duration timeout) {
        boolean turnsEnded = turner.stop(timeout);
        return writer.stop(timeout) && turnsEnded;
    }

    /** Has both threads end as soon as they can. */
    void dismiss() {
        turner.dismiss();
        writer.dismiss();
        loop.end();
    }

    boolean isAlive() {
        return turner.isAlive();
    }

    /** A trickle of answers is gathered into fewer transactions. A burst takes longer to write, and so never rests. */
    private long settle() {
        long startedNs = System.nanoTime();
        if (!loop.write()) {
            return SETTLEMENT_IDLE_MS;
        }
        return -Math.max(
                0, SETTLEMENT_INTERVAL.minusNanos(System.nanoTime() - startedNs).toMillis());
    }
}
