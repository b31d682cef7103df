package io.delaywheel.internal.delivery;

import io.delaywheel.internal.Text;
import io.delaywheel.internal.delivery.once.Streams;
import io.delaywheel.internal.lease.Lease;
import io.delaywheel.internal.lease.LeaseKeeper;
import io.delaywheel.internal.ledger.Heads;
import io.delaywheel.internal.ledger.Lane;
import io.delaywheel.internal.ledger.Ledger;
import io.delaywheel.spi.DeliveryListener;
import io.delaywheel.spi.Publisher;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Gate, claim, publish, settle, notify. One thread at a time turns it, and it never waits for the broker. A turn looks
 * only at the destinations that the {@link Agenda} names.
 */
public final class DeliveryLoop {

    /** A destination that has had nothing for this long is forgotten, and its streams are closed. */
    private static final long FORGET_AFTER_MS = 5 * 60_000;

    private final Ledger ledger;
    private final LeaseKeeper leases;
    private final Publisher publisher;
    private final Runnable wake;
    private final Outages outages;
    private final Memory memory;
    private final Agenda agenda;
    private final LookAhead lookAhead;
    private final Streams streams;
    private final Connector connector;
    private final Claimer claimer;
    private final SettlementWriter writer;
    private final Settler settler;
    private List<Lease> held = List.of();

    /**
     * What a loop asks of the threads around it. Any thread may run these.
     *
     * @param turn asks for another turn
     * @param write asks for a call of {@link DeliveryLoop#write}
     * @param survey asks to be told all heads anew
     */
    public record Calls(Runnable turn, Runnable write, Runnable survey) {}

    public DeliveryLoop(
            Ledger ledger,
            LeaseKeeper leases,
            Publisher publisher,
            DeliveryListener listener,
            Calls calls,
            @Nullable SharedMemory shared) {
        this.memory = new Memory(ledger.settings().maxInFlightBytes(), shared);
        this.ledger = ledger;
        this.leases = leases;
        this.publisher = publisher;
        this.wake = calls.turn();
        this.outages = new Outages(listener);
        this.agenda = new Agenda(ledger.clock(), wake);
        this.lookAhead = new LookAhead(ledger, leases, outages, agenda, calls.survey());
        this.streams = new Streams(ledger, publisher);
        this.connector = new Connector(ledger, publisher, agenda);
        this.writer = new SettlementWriter(ledger, calls.write());
        this.settler = new Settler(ledger, writer, streams, listener, agenda);
        this.claimer = new Claimer(ledger, publisher, listener, streams, settler, agenda, memory);
    }

    /**
     * Settles what the broker has answered, and makes a few claims.
     *
     * @param goOn is asked before each claim, which shows that a long turn gets on
     * @return how many milliseconds the next turn may wait; zero if there may be more to do
     */
    public long turn(BooleanSupplier goOn) {
        try {
            settler.settleWritten();
            if (lookAhead.refresh()) {
                settler.settleLeftovers();
                followLeases();
            }
            agenda.take().stream().filter(lookAhead::knows).forEach(this::look);
            boolean claimed = claimer.claim(lookAhead.mark(), goOn);
            connector.start();
            if (settler.hasLeftovers() || claimer.hasWaiting() || connector.hasWaiting()) {
                lookAhead.keepPace();
            }
            return claimed ? 0 : agenda.idleMs(lookAhead.msUntilPoll());
        } catch (RuntimeException | Error e) {
            lookAhead.startOver();
            throw e;
        }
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

    /** Ends the outages of a loop that will not turn again, and frees its memory. Any thread may call it. */
    public void end() {
        memory.leave();
        outages.endAll();
    }

    /** Tells of a pointer on the finest level that has been committed. Any thread may call it. */
    public void hint(Lane lane, long dueMs) {
        lookAhead.hint(lane, dueMs);
        if (dueMs <= ledger.clock().nowMs() + ledger.horizonMs()) {
            wake.run();
        }
    }

    /** Has the next turn poll. Any thread may call it. */
    public void pollSoon() {
        lookAhead.pollSoon();
        wake.run();
    }

    private void followLeases() {
        List<Lease> former = held;
        held = leases.held();
        if (!held.equals(former)) {
            streams.releaseLost();
            lookAhead.lookAtAll();
        }
    }

    /** Finds out what a destination needs next, and sees to it that it is looked at again when that changes. */
    private void look(DestinationState destination) {
        long nowMs = ledger.clock().nowMs();
        Availability availability = destination.availability();
        boolean justConnected = availability.takeInConnection();
        DestinationState.Outlook outlook = destination.review(nowMs);
        agenda.atPollFrom(destination, outlook.retryAtMs());
        if (availability.isConnecting()) {
            return;
        }
        if (outlook.empty()) {
            rest(destination);
        } else if (destination.flow().paused()) {
            availability.dropped();
            lookAhead.watchPause(destination);
        } else if (destination.waitsUntilMs() > ledger.clock().elapsedMs()) {
            agenda.atElapsedTime(destination, destination.waitsUntilMs());
        } else if (outlook.headMs() != Heads.NONE) {
            // A connection may have been lost or closed while its message was far off.
            long urgentMs = outlook.nextMs() - Connector.URGENT_MS;
            agenda.atDueTime(destination, urgentMs > nowMs ? urgentMs : outlook.nextMs());
            proceed(destination, outlook, justConnected);
        }
    }

    private void proceed(DestinationState destination, DestinationState.Outlook outlook, boolean justConnected) {
        try {
            if (!justConnected && !publisher.isConnected(destination.to())) {
                connector.add(destination, outlook.headMs());
                return;
            }
        } catch (RuntimeException e) {
            destination.availability().broken(Text.reason(e));
            agenda.now(destination);
            return;
        }
        destination.availability().connected();
        if (outlook.claimable()) {
            claimer.add(destination, justConnected);
        }
    }

    private void rest(DestinationState destination) {
        destination.availability().dropped();
        long untilMs = destination.lastUsedMs() + FORGET_AFTER_MS;
        if (untilMs > ledger.clock().elapsedMs()) {
            agenda.atElapsedTime(destination, untilMs);
        } else {
            lookAhead.forget(destination);
            streams.release(destination.id());
        }
    }
}
