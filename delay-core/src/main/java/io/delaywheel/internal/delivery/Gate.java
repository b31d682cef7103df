package io.delaywheel.internal.delivery;

import io.delaywheel.EngineSettings;
import io.delaywheel.internal.WheelClock;
import io.delaywheel.internal.ledger.ClaimRequest;
import io.delaywheel.internal.ledger.Ledger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Decides whether a destination may claim now, and how much: by its pause, back-off, connection, rate and memory. */
final class Gate {

    /** In a burst a claim takes a part of the shards, so that the next can start while this one is with the broker. */
    private static final int SHARDS_PER_CLAIM = 16;

    /** A destination that fails publishes is probed with few messages, so that the rest stay cancellable. */
    private static final int SHARDS_PER_PROBE = 2;

    /** What a destination with nothing under way may claim, even when hanging ones hold all the memory. */
    private static final long RESERVED_BYTES = 256 * 1024;

    /** A paced claim reads at least this many pointers, because stale and expired ones cost nothing. */
    private static final int MIN_PACED_READ = 64;

    private final EngineSettings settings;
    private final WheelClock clock;
    private final Broker broker;

    /** What the gate has to know of the broker. */
    interface Broker {

        /** Whether the destination looks reachable. If not, and it has messages coming, a connection is started. */
        boolean isUp(DestinationState destination);

        /** Those of some due shards that have a producer to publish with. */
        List<ShardState> ready(DestinationState destination, List<ShardState> due);
    }

    Gate(EngineSettings settings, WheelClock clock, Broker broker) {
        this.settings = settings;
        this.clock = clock;
        this.broker = broker;
    }

    /**
     * The claim that a destination may make now. Its leases have been entered.
     *
     * @param bytesUnderWay the memory that the batches of all destinations hold
     */
    Optional<ClaimRequest> admit(DestinationState destination, long nowMs, long bytesUnderWay) {
        long elapsedMs = clock.elapsedMs();
        if (destination.isWaiting(elapsedMs) || !broker.isUp(destination)) {
            return Optional.empty();
        }
        List<ShardState> due = destination.shardsDueBy(nowMs);
        long bytes = due.isEmpty() ? 0 : freeBytes(destination, bytesUnderWay);
        if (bytes == 0) {
            return Optional.empty();
        }
        int messages = mostMessages(destination);
        int mostShards = Math.min(messages, destination.lastClaimSize() > messages / 4 ? SHARDS_PER_CLAIM : due.size());
        List<ClaimRequest.Shard> shards = new ArrayList<>();
        int toStepOver = 0;
        for (ShardState shard : broker.ready(destination, due)) {
            if (shards.size() < mostShards
                    && toStepOver < ClaimRequest.MAX_STEPPED_OVER
                    && !shard.isResting(elapsedMs)
                    && shard.lease().enter()) {
                ClaimRequest.Shard asked = destination.ask(shard, elapsedMs);
                toStepOver += asked.readLimit(0);
                shards.add(asked);
            }
        }
        return shards.isEmpty()
                ? Optional.empty()
                : Optional.of(new ClaimRequest(
                        destination.id(),
                        destination.to(),
                        shards,
                        messages / shards.size(),
                        bytes,
                        destination.flow().perSecond() != null));
    }

    private int mostMessages(DestinationState destination) {
        int most = settings.batchSize();
        if (destination.availability().failsPublishes()) {
            return Math.min(most, SHARDS_PER_PROBE);
        }
        Double rate = destination.flow().perSecond();
        return rate == null
                ? most
                : (int) Math.min(most, Math.max(MIN_PACED_READ, rate * Ledger.RATE_CREDIT_MS / 1000));
    }

    private long freeBytes(DestinationState destination, long bytesUnderWay) {
        long limit = settings.maxInFlightBytes();
        long free = Math.min(limit - bytesUnderWay, limit / 2 - destination.bytesUnderWay());
        if (destination.bytesUnderWay() == 0) {
            return Math.max(free, Math.min(RESERVED_BYTES, limit));
        }
        return free < RESERVED_BYTES || destination.availability().failsPublishes() ? 0 : free;
    }
}
