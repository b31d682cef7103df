package io.delaywheel.delivery;

import io.delaywheel.store.Flows;
import io.delaywheel.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Decides whether a lane may claim now, and how much: by its pause, back-off, connection, rate and memory. */
final class Gate {

    /** In a burst a claim takes a part of the shards, so that the next can start while this one is with the broker. */
    private static final int SLOTS_PER_CLAIM = 16;

    /** A destination that fails publishes is probed with few messages, so that the rest stay cancellable. */
    private static final int SLOTS_PER_PROBE = 2;

    /** What a lane with nothing under way may claim, even when hanging destinations hold all the memory. */
    private static final long RESERVED_BYTES = 256 * 1024;

    private static final long MIN_PACE_WAIT_MS = 20;

    /** A paced claim reads at least this many pointers, because stale and expired ones cost nothing. */
    private static final int MIN_PACED_READ = 64;

    private final Store store;
    private final LookAhead lookAhead;
    private final Connections connections;
    private final Streams streams;
    private long claims;

    Gate(Store store, LookAhead lookAhead, Connections connections, Streams streams) {
        this.store = store;
        this.lookAhead = lookAhead;
        this.connections = connections;
        this.streams = streams;
    }

    Optional<Admission> admit(Lane lane, long nowMs) {
        long elapsedMs = store.clock().elapsedMs();
        if (lane.flow.paused()
                || lane.backoff.isWaiting(elapsedMs)
                || elapsedMs < lane.pacedUntilMs
                || !connections.isUp(lane)) {
            return Optional.empty();
        }
        List<Slot> due = lane.slotsDueBy(nowMs);
        long bytes = due.isEmpty() ? 0 : freeBytes(lane);
        if (bytes == 0) {
            return Optional.empty();
        }
        int messages = mostMessages(lane);
        int mostSlots = Math.min(messages, lane.lastClaimSize > messages / 4 ? SLOTS_PER_CLAIM : due.size());
        List<Slot> slots = new ArrayList<>();
        int toStepOver = 0;
        for (Slot slot : streams.ready(lane, due)) {
            if (slots.size() < mostSlots
                    && toStepOver < Slot.MAX_STEPPED_OVER
                    && slot.restsUntilMs <= elapsedMs
                    && slot.lease.enter()) {
                toStepOver += slot.readLimit(0);
                slot.lastClaim = ++claims;
                slots.add(slot);
            }
        }
        return slots.isEmpty()
                ? Optional.empty()
                : Optional.of(new Admission(
                        lane,
                        slots,
                        messages / slots.size(),
                        new Budget(bytes),
                        allowance(lane),
                        streams.stamping(lane, slots)));
    }

    private int mostMessages(Lane lane) {
        int most = store.settings().batchSize();
        if (lane.failsPublishes) {
            return Math.min(most, SLOTS_PER_PROBE);
        }
        Double rate = lane.flow.perSecond();
        return rate == null ? most : (int) Math.min(most, Math.max(MIN_PACED_READ, rate * Flows.CREDIT_MS / 1000));
    }

    private long freeBytes(Lane lane) {
        long limit = store.settings().maxInFlightBytes();
        long used =
                lookAhead.lanes().stream().mapToLong(any -> any.inFlightBytes).sum();
        long free = Math.min(limit - used, limit / 2 - lane.inFlightBytes);
        if (lane.inFlightBytes == 0) {
            return Math.max(free, Math.min(RESERVED_BYTES, limit));
        }
        return free < RESERVED_BYTES || lane.failsPublishes ? 0 : free;
    }

    private Admission.Allowance allowance(Lane lane) {
        Double rate = lane.flow.perSecond();
        if (rate == null) {
            return Admission.Allowance.UNLIMITED;
        }
        return (session, wanted, nowMs) -> {
            int granted = Flows.take(session, lane.id, wanted, nowMs);
            if (granted < wanted) {
                // A quarter of the time between two messages, so that waking a little early loses little.
                long waitMs = Math.max(MIN_PACE_WAIT_MS, Math.min(Flows.CREDIT_MS, (long) (250 / rate)));
                lane.pacedUntilMs = store.clock().elapsedMs() + waitMs;
            }
            return granted;
        };
    }
}
