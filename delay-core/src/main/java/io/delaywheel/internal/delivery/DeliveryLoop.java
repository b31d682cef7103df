package io.delaywheel.internal.delivery;

import io.delaywheel.internal.Text;
import io.delaywheel.internal.delivery.once.Streams;
import io.delaywheel.internal.lease.Lease;
import io.delaywheel.internal.lease.LeaseKeeper;
import io.delaywheel.internal.ledger.Claim;
import io.delaywheel.internal.ledger.ClaimRequest;
import io.delaywheel.internal.ledger.Claimed;
import io.delaywheel.internal.ledger.Ledger;
import io.delaywheel.internal.wheel.Pointer;
import io.delaywheel.spi.DeliveryListener;
import io.delaywheel.spi.PublishResult;
import io.delaywheel.spi.Publisher;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.springframework.dao.DataAccessException;

/** Gate, claim, publish, settle, notify. One thread at a time turns it, and it never waits for the broker. */
public final class DeliveryLoop {

    private final Ledger ledger;
    private final Publisher publisher;
    private final DeliveryListener listener;
    private final Runnable wake;
    private final Runnable wakeWriter;
    private final LookAhead lookAhead;
    private final Streams streams;
    private final Gate gate;
    private final SettlementWriter writer;
    private final Settler settler;

    /**
     * Puts a loop together.
     *
     * @param wake asks for another turn; any thread may run it
     * @param wakeWriter asks for a call of {@link #write}; any thread may run it
     */
    public DeliveryLoop(
            Ledger ledger,
            LeaseKeeper leases,
            Publisher publisher,
            DeliveryListener listener,
            Runnable wake,
            Runnable wakeWriter) {
        this.ledger = ledger;
        this.publisher = publisher;
        this.listener = listener;
        this.wake = wake;
        this.wakeWriter = wakeWriter;
        this.lookAhead = new LookAhead(ledger, leases, listener);
        this.streams = new Streams(ledger, publisher, wake);
        this.gate = new Gate(ledger.settings(), ledger.clock(), new Connector(ledger, publisher, streams, wake));
        this.writer = new SettlementWriter(ledger);
        this.settler = new Settler(ledger, writer, streams, listener);
    }

    /**
     * Settles what the broker has answered, and gives each destination one claim.
     *
     * @return how many milliseconds the next turn may wait; zero if there may be more to do
     */
    public long turn() {
        return turn(() -> true);
    }

    /**
     * As {@link #turn()}.
     *
     * @param goOn is asked before each destination, which shows that a long turn gets on
     */
    public long turn(BooleanSupplier goOn) {
        boolean worked = settler.settleWritten();
        if (lookAhead.refresh()) {
            settler.settleLeftovers();
            streams.releaseLost();
        }
        long nowMs = ledger.clock().nowMs();
        for (DestinationState destination : lookAhead.destinations()) {
            if (!goOn.getAsBoolean()) {
                return 0;
            }
            worked |= serve(destination, nowMs);
        }
        return worked ? 0 : lookAhead.idleMs(nowMs);
    }

    /**
     * Writes down what the broker has answered. One thread at a time may call it beside the one that turns the loop, so
     * that the next claim need not wait.
     *
     * @return whether there was anything to write
     */
    public boolean write() {
        boolean wrote = writer.writeAnswered();
        if (wrote) {
            wake.run();
        }
        return wrote;
    }

    /** Settles without claiming, and tells whether nothing is under way any more. */
    public boolean finish() {
        settler.settleWritten();
        settler.settleLeftovers();
        return settler.isIdle();
    }

    /** Lets go of what belongs to shards that this instance no longer owns. */
    public void releaseLost() {
        streams.releaseLost();
    }

    /** Tells of a pointer that was just committed and is nearly due. Any thread may call it. */
    public void hint(Pointer pointer) {
        lookAhead.hint(pointer);
        wake.run();
    }

    /** Has the next turn read the tables. Any thread may call it. */
    public void pollSoon() {
        lookAhead.pollSoon();
        wake.run();
    }

    /** A fault that is not the database's belongs to one destination, and must not keep the others from their turn. */
    private boolean serve(DestinationState destination, long nowMs) {
        try {
            Optional<ClaimRequest> request = gate.admit(destination, nowMs, settler.bytesUnderWay());
            request.ifPresent(admitted -> publish(claim(destination, admitted)));
            return request.isPresent();
        } catch (DataAccessException e) {
            throw e;
        } catch (RuntimeException e) {
            destination.availability().broken(Text.reason(e));
            return false;
        }
    }

    private Batch claim(DestinationState destination, ClaimRequest request) {
        Claim claim;
        try {
            claim = ledger.claim(request, streams.beforeClaim(request));
        } catch (RuntimeException | Error e) {
            request.leases().forEach(Lease::exit);
            throw e;
        }
        streams.afterClaim(destination.id(), claim);
        destination.claimed(claim);
        for (Claimed message : claim.expired()) {
            listener.expired(
                    message.delivery(),
                    Duration.ofMillis(claim.atMs() - message.pointer().dueMs()));
        }
        claim.unreadable().forEach(one -> listener.parked(one.delivery(), one.fault()));
        return new Batch(destination, request, claim.messages());
    }

    private void publish(Batch batch) {
        if (!batch.messages().isEmpty()) {
            settler.await(batch, CompletableFuture.completedFuture(batch).thenCompose(this::send), wakeWriter);
        }
    }

    private CompletableFuture<List<PublishResult>> send(Batch batch) {
        if (!batch.isOwned()) {
            return CompletableFuture.completedFuture(Collections.nCopies(
                    batch.messages().size(), PublishResult.notSent("The lease ran out before the publish")));
        }
        return publisher.publish(batch.destination().to(), batch.deliveries(), batch::isOwned);
    }
}
