package io.delaywheel.spring.internal.endpoint;

import static java.util.Objects.requireNonNull;

import io.delaywheel.Destination;
import io.delaywheel.Inspection;
import io.delaywheel.Inspection.Count;
import io.delaywheel.Operations;
import io.delaywheel.WheelStatus;
import io.delaywheel.WheelStatus.DestinationStatus;
import io.delaywheel.spring.internal.health.Diagnosis;
import io.delaywheel.spring.internal.health.WheelDiagnostics;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The destinations of one summary. */
final class DestinationViews {

    /** Every message is overdue for the moment that its delivery takes. */
    private static final Duration LATE_FROM = Duration.ofSeconds(2);

    private static final Count NONE = new Count(0, Inspection.Accuracy.EXACT);

    private final WheelDiagnostics diagnostics;
    private final Diagnosis diagnosis;
    private final WheelStatus status;
    private final Map<Destination, Count> overdue;
    private final Map<Destination, DestinationStatus> all = new HashMap<>();
    private final Set<Destination> inUse;

    /** The state of a destination, most urgent first. */
    private enum State {
        LOST_TOPIC,
        DOWN,
        NO_OWNER,
        STALLED,
        PAUSED,
        PARKED,
        PACED,
        OK
    }

    private record Ranked(DestinationStatus destination, State state, Duration lateBy) {}

    /** @param further destinations to list although the status has nothing to say of them */
    DestinationViews(
            WheelDiagnostics diagnostics,
            Diagnosis diagnosis,
            Map<Destination, Count> overdue,
            List<Destination> further) {
        this.diagnostics = diagnostics;
        this.diagnosis = diagnosis;
        this.status = diagnosis.status();
        this.overdue = overdue;
        status.destinations().forEach(one -> all.put(one.to(), one));
        inUse = Set.copyOf(all.keySet());
        Stream.concat(further.stream(), overdue.keySet().stream())
                .forEach(to -> all.putIfAbsent(
                        to, new DestinationStatus(to, Operations.Flow.FREE, false, null, NONE, false, null)));
    }

    /** Adds one page of those whose topic holds a text in any case, the troubled ones first. */
    JsonAnswer addPage(JsonAnswer summary, String filter, int offset, int size) {
        String part = filter.strip().toLowerCase(Locale.ROOT);
        List<Ranked> matching = all.values().stream()
                .filter(one -> one.to().topic().toLowerCase(Locale.ROOT).contains(part))
                .map(one -> new Ranked(one, state(one), lateBy(one)))
                .sorted(Comparator.comparing(Ranked::state)
                        .thenComparing(Ranked::lateBy, Comparator.reverseOrder())
                        .thenComparing(one -> !inUse.contains(one.destination().to()))
                        .thenComparing(one -> one.destination().to().topic()))
                .toList();
        return summary.with(
                        "destinations",
                        matching.stream()
                                .skip(offset)
                                .limit(size)
                                .map(this::describe)
                                .toList())
                .with("destinationCount", matching.size());
    }

    /** The sums over all late destinations, those that a page leaves out included. */
    JsonAnswer late() {
        List<DestinationStatus> late =
                all.values().stream().filter(this::isLate).toList();
        List<Count> counts =
                late.stream().map(one -> requireNonNull(overdue.get(one.to()))).toList();
        return JsonAnswer.of("destinations", late.size())
                .with("to", late.size() == 1 ? late.get(0).to() : null)
                .with("messages", TenantViews.sum(counts))
                .with(
                        "oldestMs",
                        late.stream()
                                .mapToLong(one -> lateBy(one).toMillis())
                                .max()
                                .orElse(0));
    }

    /** The status may not have seen the oldest message of one whose messages are still on a coarse level. */
    private boolean isLate(DestinationStatus destination) {
        return overdue.containsKey(destination.to())
                && (!lateBy(destination).isZero() || status.oldestUncascaded() != null);
    }

    /** Zero for a destination that is on time, so that those keep their order from one summary to the next. */
    private Duration lateBy(DestinationStatus destination) {
        Duration age = Diagnosis.overdue(status, destination);
        return age.compareTo(LATE_FROM) < 0 ? Duration.ZERO : age;
    }

    private JsonAnswer describe(Ranked ranked) {
        DestinationStatus destination = ranked.destination();
        Duration age = Diagnosis.overdue(status, destination);
        return JsonAnswer.of("to", destination.to())
                .with("state", ranked.state())
                .with("reason", diagnosis.downReason(destination))
                .with("paused", destination.flow().paused())
                .with("perSecond", destination.flow().perSecond())
                .with("imminent", destination.imminent())
                .with("late", isLate(destination))
                .with("overdue", age.isZero() && !isLate(destination) ? null : overdue.get(destination.to()))
                .with("overdueMs", age.toMillis())
                .with("parked", destination.parked());
    }

    private State state(DestinationStatus destination) {
        if (destination.topicLost()) {
            return State.LOST_TOPIC;
        }
        if (destination.flow().paused()) {
            return State.PAUSED;
        }
        if (diagnosis.downReason(destination) != null) {
            return State.DOWN;
        }
        if (status.unownedShards() == status.shards() || (status.unownedShards() > 0 && isLate(destination))) {
            return State.NO_OWNER;
        }
        if (diagnostics.isStalled(status, destination)) {
            return State.STALLED;
        }
        if (destination.parked().value() > 0) {
            return State.PARKED;
        }
        return destination.flow().perSecond() == null ? State.OK : State.PACED;
    }
}
