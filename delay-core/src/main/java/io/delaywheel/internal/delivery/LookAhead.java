package io.delaywheel.internal.delivery;

import static java.util.Objects.requireNonNull;

import io.delaywheel.Operations;
import io.delaywheel.internal.lease.Lease;
import io.delaywheel.internal.lease.LeaseKeeper;
import io.delaywheel.internal.ledger.Heads;
import io.delaywheel.internal.ledger.Lane;
import io.delaywheel.internal.ledger.Ledger;
import io.delaywheel.internal.ledger.Poll;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The near end of the wheel in memory: for each destination and shard, when its next message is due. It only says when
 * to look, and a claim reads the table again. It learns from this instance's own writes, from polls for what has
 * arrived, and from the survey.
 */
final class LookAhead {

    private static final int FLOWS_PER_POLL = 1_000;

    /** After a poll has found a message that was nearly due, more are expected for this long. */
    private static final long ALERT_MS = 30_000;

    private final Ledger ledger;
    private final LeaseKeeper leases;
    private final Outages outages;
    private final Agenda agenda;
    private final Runnable hurrySurvey;
    private final Map<Long, DestinationState> destinations = new HashMap<>();
    private final Set<DestinationState> paused = new LinkedHashSet<>();
    private final AtomicBoolean pollWanted = new AtomicBoolean(true);
    private Map<Lane, Long> hints = new HashMap<>();
    private Poll.@Nullable Mark mark;
    private long usualPollMs;
    private long quietPollMs;
    private long alertUntilMs = Long.MIN_VALUE;

    LookAhead(Ledger ledger, LeaseKeeper leases, Outages outages, Agenda agenda, Runnable hurrySurvey) {
        this.ledger = ledger;
        this.leases = leases;
        this.outages = outages;
        this.agenda = agenda;
        this.hurrySurvey = hurrySurvey;
    }

    /** Tells of a pointer that has been committed. Any thread may call it. */
    synchronized void hint(Lane lane, long dueMs) {
        hints.merge(lane, dueMs, Math::min);
    }

    /** Has the next {@link #refresh} poll. Any thread may call it. */
    void pollSoon() {
        pollWanted.set(true);
    }

    /** Takes in the hints, and polls if it is time. Tells whether it polled. */
    boolean refresh() {
        boolean polls = pollWanted.getAndSet(false) || msUntilPoll() <= 0;
        if (polls) {
            poll();
        }
        takeIn(takeHints(), false);
        return polls;
    }

    /** The poll up to which the floors allow for arrivals. */
    Poll.@Nullable Mark mark() {
        return mark;
    }

    long msUntilPoll() {
        return Math.max(usualPollMs, Math.min(quietPollMs, agenda.pollWantedMs()))
                - ledger.clock().elapsedMs();
    }

    /** Keeps the next poll from waiting longer than usual, since something is tried again then. */
    void keepPace() {
        quietPollMs = usualPollMs;
    }

    /** Takes in that something may have been missed. The next poll then has everything read anew. */
    void startOver() {
        mark = null;
        pollSoon();
    }

    void lookAtAll() {
        destinations.values().forEach(agenda::now);
    }

    /** Has the polls find out when a destination is resumed. */
    void watchPause(DestinationState destination) {
        paused.add(destination);
    }

    boolean knows(DestinationState destination) {
        return destination.equals(destinations.get(destination.id()));
    }

    void forget(DestinationState destination) {
        destinations.remove(destination.id());
        paused.remove(destination);
        agenda.remove(destination);
    }

    private void poll() {
        long startedMs = ledger.clock().elapsedMs();
        List<DestinationState> asked = paused.stream().limit(FLOWS_PER_POLL).toList();
        Poll poll = ledger.poll(mark, asked.stream().map(DestinationState::id).toList());
        if (!poll.continuous()) {
            destinations.values().forEach(DestinationState::doubtFloors);
            lookAtAll();
            hurrySurvey.run();
        }
        // What this instance has written itself is no news.
        takeIn(takeHints(), false);
        long firstNewsMs = takeIn(poll.arrived(), true);
        mark = poll.mark();
        asked.forEach(
                destination -> takeIn(destination, requireNonNull(poll.flows().get(destination.id()))));
        agenda.polled();
        long tookMs = ledger.clock().elapsedMs() - startedMs;
        if (firstNewsMs < ledger.clock().nowMs() + ledger.quietPollWaitMs()) {
            alertUntilMs = startedMs + ALERT_MS;
        }
        usualPollMs = startedMs + tookMs + ledger.pollWaitMs(tookMs);
        quietPollMs = startedMs < alertUntilMs ? usualPollMs : startedMs + tookMs + ledger.quietPollWaitMs();
    }

    private synchronized List<Heads.Fine> takeHints() {
        if (hints.isEmpty()) {
            return List.of();
        }
        List<Heads.Fine> taken = new ArrayList<>(hints.size());
        hints.forEach((lane, dueMs) -> taken.add(new Heads.Fine(lane, dueMs)));
        hints = new HashMap<>();
        return taken;
    }

    /** Returns the earliest head that was not known. A destination without a readable row is passed over, until the survey next finds its pointers. */
    private long takeIn(List<Heads.Fine> heads, boolean areNew) {
        List<Long> unknown = heads.stream()
                .map(Heads.Fine::lane)
                .filter(lane -> !destinations.containsKey(lane.destination()) && leases.of(lane.shard()) != null)
                .map(Lane::destination)
                .distinct()
                .toList();
        if (!unknown.isEmpty()) {
            for (Heads.Active found : ledger.destinations(unknown)) {
                DestinationState destination = new DestinationState(found, ledger.settings(), ledger.clock(), outages);
                destinations.put(found.id(), destination);
                agenda.now(destination);
            }
        }
        long firstMs = Long.MAX_VALUE;
        for (Heads.Fine head : heads) {
            Lease lease = leases.of(head.lane().shard());
            DestinationState destination = destinations.get(head.lane().destination());
            if (lease != null && destination != null && destination.dueAt(lease, head.dueMs(), areNew)) {
                agenda.now(destination);
                firstMs = Math.min(firstMs, head.dueMs());
            }
        }
        return firstMs;
    }

    /** One that is still paused goes to the back, so that each has its turn in a poll. */
    private void takeIn(DestinationState destination, Operations.Flow flow) {
        destination.flows(flow);
        paused.remove(destination);
        if (flow.paused()) {
            paused.add(destination);
        } else {
            agenda.now(destination);
        }
    }
}
