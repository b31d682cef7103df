package io.delaywheel;

import io.delaywheel.Inspection.Count;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state of a wheel at one moment.
 *
 * @param now the time by the database's clock
 * @param levels the levels, finest first
 * @param destinations every destination that has messages on the finest level, a pause, a rate or parked messages,
 *     and up to 100 others, by topic
 * @param oldestUncascaded the due time of the oldest overdue message that is still on a coarse level; null if none is
 * @param shards the number of shards
 */
public record WheelStatus(
        Instant now,
        List<LevelStatus> levels,
        Count parked,
        List<DestinationStatus> destinations,
        @Nullable Instant oldestUncascaded,
        int shards,
        List<InstanceStatus> instances) {

    public WheelStatus {
        levels = List.copyOf(levels);
        destinations = List.copyOf(destinations);
        instances = List.copyOf(instances);
    }

    /** How late the oldest overdue message is among the destinations whose flow passes a test; zero if none is late. */
    public Duration overdueAge(Predicate<Operations.Flow> flow) {
        Stream<Instant> uncascaded =
                Optional.ofNullable(oldestUncascaded).filter(due -> flow.test(Operations.Flow.FREE)).stream();
        Stream<Instant> cascaded = destinations.stream()
                .filter(destination -> flow.test(destination.flow()))
                .map(DestinationStatus::oldestOverdue)
                .filter(Objects::nonNull);
        return Duration.between(
                Stream.concat(uncascaded, cascaded).min(Instant::compareTo).orElse(now), now);
    }

    /** How many shards have no owner, or one that has been silent for its whole lease. */
    public int unownedShards() {
        return shards - shardsOf(InstanceStatus::alive);
    }

    /** How many shards the instance that was asked owns. */
    public int ownShards() {
        return shardsOf(instance -> instance.self() && instance.alive());
    }

    private int shardsOf(Predicate<InstanceStatus> owners) {
        return instances.stream()
                .filter(owners)
                .mapToInt(instance -> instance.shards().size())
                .sum();
    }

    /**
     * A level and what it holds.
     *
     * @param name one of {@link #NAMES}
     */
    public record LevelStatus(String name, Count pending) {
        /** The names of the levels, finest first. */
        public static final List<String> NAMES = List.of("seconds", "minutes", "hours", "days");
    }

    /**
     * A destination and what waits for it.
     *
     * @param imminent whether it has messages on the finest level: overdue, or due within about two minutes
     * @param oldestOverdue the due time of its oldest overdue message; null if none is overdue
     */
    public record DestinationStatus(
            Destination to,
            Operations.Flow flow,
            boolean imminent,
            @Nullable Instant oldestOverdue,
            Count parked) {}

    /**
     * An instance that delivers.
     *
     * @param name its process id and host
     * @param self whether it is the instance that was asked
     * @param alive whether it was seen within its lease
     */
    public record InstanceStatus(
            String id, String name, boolean self, boolean alive, Instant seen, List<Integer> shards) {
        public InstanceStatus {
            shards = List.copyOf(shards);
        }
    }
}
