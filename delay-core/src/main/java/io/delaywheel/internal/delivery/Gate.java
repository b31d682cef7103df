package io.delaywheel.internal.delivery;

import io.delaywheel.EngineSettings;
import io.delaywheel.internal.WheelClock;
import io.delaywheel.internal.ledger.ClaimRequest;
import io.delaywheel.internal.ledger.Ledger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Decides whether a destination may claim now, and from which shards: by its pause, back-off, rate and load. */
final class Gate {

    /** In a burst a claim takes a part of the shards, so that the next can start while this one is with the broker. */
    private static final int SHARDS_PER_CLAIM = 16;

    /** A destination that fails publishes is probed with few messages, so that the rest stay cancellable. */
    private static final int SHARDS_PER_PROBE = 2;

    /** A paced claim reads at least this many pointers, because stale and expired ones cost nothing. */
    private static final int MIN_PACED_READ = 64;

    private final EngineSettings settings;
    private final WheelClock clock;
    private final Producers producers;

    /** What the gate has to know of the broker. */
    interface Producers {

        /** Those of some due shards that have a producer to publish with. */
        List<ShardState> ready(DestinationState destination, List<ShardState> due);
    }

    /**
     * A destination's place in a claim. The leases of its shards have been entered.
     *
     * @param most the most messages that it may take
     * @param expected how many it is likely to have, which is its weight among the others
     */
    record Pass(DestinationState destination, List<ClaimRequest.Shard> shards, int most, int expected) {

        /** @param scale what the claim can give for each message that is expected */
        ClaimRequest request(double scale, ClaimRequest.Room room) {
            int messages = (int) Math.min(most, Math.round(expected * scale));
            return new ClaimRequest(
                    destination.id(), destination.to(), shards, Math.max(1, messages / shards.size()), room, Map.of());
        }

        void exitLeases() {
            shards.forEach(shard -> shard.lease().exit());
        }
    }

    Gate(EngineSettings settings, WheelClock clock, Producers producers) {
        this.settings = settings;
        this.clock = clock;
        this.producers = producers;
    }

    Optional<Pass> admit(DestinationState destination) {
        long elapsedMs = clock.elapsedMs();
        int most = mostMessages(destination);
        List<ShardState> due = most == 0 || destination.flow().paused() || elapsedMs < destination.waitsUntilMs()
                ? List.of()
                : destination.shardsDueBy(clock.nowMs());
        if (due.isEmpty()) {
            return Optional.empty();
        }
        int mostShards = Math.min(most, destination.lastClaimSize() > most / 4 ? SHARDS_PER_CLAIM : due.size());
        List<ClaimRequest.Shard> shards = new ArrayList<>();
        int toStepOver = 0;
        for (ShardState shard : producers.ready(destination, due)) {
            if (shards.size() < mostShards
                    && toStepOver < ClaimRequest.MAX_STEPPED_OVER
                    && !shard.isResting(elapsedMs)
                    && shard.lease().enter()) {
                ClaimRequest.Shard asked = destination.ask(shard, elapsedMs);
                toStepOver += asked.readLimit(0);
                shards.add(asked);
            }
        }
        int expected = Math.max(2 * shards.size(), destination.hasBacklog() ? 4 * destination.lastClaimSize() : 0);
        return shards.isEmpty()
                ? Optional.empty()
                : Optional.of(new Pass(destination, shards, most, Math.min(most, expected)));
    }

    private int mostMessages(DestinationState destination) {
        int most = Math.min(settings.batchSize(), destination.load().free());
        if (destination.availability().failsPublishes()) {
            return Math.min(most, SHARDS_PER_PROBE);
        }
        Double rate = destination.flow().perSecond();
        return rate == null
                ? most
                : (int) Math.min(most, Math.max(MIN_PACED_READ, rate * Ledger.RATE_CREDIT_MS / 1000));
    }
}
