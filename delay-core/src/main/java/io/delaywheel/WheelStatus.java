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
 *     and up to 100 whose messages lie further ahead, by topic. One that has nothing stored is left out, unless a coarse
 *     level is too large to tell.
 * @param oldestUncascaded the due time of the oldest overdue message that is still on a coarse level; null if none is
 * @param shards the number of shards
 * @param oldSnapshot the snapshot that makes deleted rows pile up; null if none is known to. It is found by comparing
 *     the readings of one {@link Inspection} over a minute, so the first has none.
 * @param series the series, and those that are behind
 */
public record WheelStatus(
        Instant now,
        List<LevelStatus> levels,
        Count parked,
        List<DestinationStatus> destinations,
        @Nullable Instant oldestUncascaded,
        int shards,
        List<InstanceStatus> instances,
        @Nullable OldSnapshot oldSnapshot,
        SeriesStatus series) {

    public WheelStatus {
        levels = List.copyOf(levels);
        destinations = List.copyOf(destinations);
        instances = List.copyOf(instances);
    }

    /** A status with no old snapshot and no series. */
    public WheelStatus(
            Instant now,
            List<LevelStatus> levels,
            Count parked,
            List<DestinationStatus> destinations,
            @Nullable Instant oldestUncascaded,
            int shards,
            List<InstanceStatus> instances) {
        this(now, levels, parked, destinations, oldestUncascaded, shards, instances, null, SeriesStatus.NONE);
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
     * @param oldestOverdue since when its oldest overdue message could have left, which is its due time unless that was
     *     past when it was set; null if none is overdue
     * @param topicLost whether its row in {@code delay_destination} is gone or unreadable, so that nothing can leave.
     *     {@code to} is then a stand-in, which searches and {@link Operations} take in place of the topic.
     * @param downReason why some living instance cannot publish to it; null if none has said so
     */
    public record DestinationStatus(
            Destination to,
            Operations.Flow flow,
            boolean imminent,
            @Nullable Instant oldestOverdue,
            Count parked,
            boolean topicLost,
            @Nullable String downReason) {

        /** A destination that no instance has reported down. */
        public DestinationStatus(
                Destination to,
                Operations.Flow flow,
                boolean imminent,
                @Nullable Instant oldestOverdue,
                Count parked,
                boolean topicLost) {
            this(to, flow, imminent, oldestOverdue, parked, topicLost, null);
        }

        /** A destination whose topic is known. */
        public DestinationStatus(
                Destination to, Operations.Flow flow, boolean imminent, @Nullable Instant oldestOverdue, Count parked) {
            this(to, flow, imminent, oldestOverdue, parked, false, null);
        }
    }

    /**
     * A snapshot that has kept the database from removing many deleted rows for over a minute, which slows delivery.
     *
     * @param holder what keeps it, such as {@code process 4711} or {@code replication slot 'reports'}
     * @param age how long that has been open, or has been seen to be where the database does not tell
     * @param deadRows about how many rows wait for it: the wheel's on PostgreSQL, the whole server's on MySQL
     */
    public record OldSnapshot(String holder, Duration age, long deadRows) {}

    /**
     * The series of a wheel.
     *
     * @param behind how many owe an occurrence that could not be stored yet, as {@link StoredSeries#behind()} says
     * @param oldestOwed the earliest due time among those occurrences; null if there is none
     */
    public record SeriesStatus(
            Count stored, Count behind, @Nullable Instant oldestOwed) {

        /** No series at all. */
        public static final SeriesStatus NONE = new SeriesStatus(
                new Count(0, Inspection.Accuracy.EXACT), new Count(0, Inspection.Accuracy.EXACT), null);
    }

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
