package io.delaywheel.spring.internal.health;

import io.delaywheel.Inspection;
import io.delaywheel.Operations;
import io.delaywheel.WheelStatus;
import io.delaywheel.WheelStatus.DestinationStatus;
import io.delaywheel.engine.Engine;
import io.delaywheel.engine.Wheel;
import io.delaywheel.pulsar.intake.IntakeStatus;
import io.delaywheel.pulsar.internal.schema.SchemaCheck;
import io.delaywheel.spring.internal.health.Diagnosis.Finding;
import io.delaywheel.spring.internal.health.Diagnosis.Kind;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the status of the wheel and says in words what is late, and why. */
public final class WheelDiagnostics {

    private static final int MOST_OF_A_KIND = 10;

    private final Engine engine;
    private final Inspection inspection;
    private final DownDestinations down;
    private final Supplier<List<IntakeStatus>> intake;
    private final Supplier<List<SchemaCheck.Refusal>> schemas;

    private final Duration stalledAfter;

    public WheelDiagnostics(
            Inspection inspection,
            DownDestinations down,
            Supplier<List<IntakeStatus>> intake,
            Supplier<List<SchemaCheck.Refusal>> schemas,
            Engine engine,
            Duration stalledAfter) {
        this.inspection = inspection;
        this.down = down;
        this.intake = intake;
        this.schemas = schemas;
        this.engine = engine;
        this.stalledAfter = stalledAfter;
    }

    /** Of the wheel that a call on this thread goes to, with what belongs to no one wheel. */
    public Diagnosis diagnose() {
        return diagnose(engine.currentWheel(), sharedFindings());
    }

    Diagnosis ofWheel(Wheel wheel) {
        return wheel.call(() -> diagnose(wheel, List.of()));
    }

    private Diagnosis diagnose(Wheel wheel, List<Finding> further) {
        // Among several, an outage is this wheel's only if its own tables say so.
        DownDestinations.StatusReading reading = engine.hasTenants()
                ? new DownDestinations.StatusReading(inspection.status(), Map.of())
                : down.beside(inspection::status);
        WheelStatus status = reading.status();
        List<Finding> findings = new ArrayList<>(ofWheel(status));
        wheel.faults().forEach(fault -> findings.add(new Finding(Kind.STALLED, "", fault)));
        for (DestinationStatus destination : status.destinations()) {
            ofDestination(status, destination, reading.down().getOrDefault(destination.to(), destination.downReason()))
                    .ifPresent(findings::add);
        }
        findings.addAll(further);
        return new Diagnosis(status, reading.down(), abridged(findings));
    }

    List<Finding> sharedFindings() {
        List<Finding> findings = new ArrayList<>();
        engine.sharedFaults().forEach(fault -> findings.add(new Finding(Kind.STALLED, "", fault)));
        intake.get().stream()
                .filter(topic -> topic.state().isFault())
                .forEach(topic -> findings.add(
                        new Finding(Kind.INTAKE, topic.topic(), "Intake is " + topic.state() + ": " + topic.reason())));
        schemas.get()
                .forEach(refusal ->
                        findings.add(new Finding(Kind.SCHEMA, refusal.to().topic(), refusal.text())));
        return findings;
    }

    /** Worst first. Thousands of one kind must not crowd out the one finding that explains them. */
    static List<Finding> abridged(List<Finding> findings) {
        List<Finding> shown = new ArrayList<>();
        findings.stream()
                .collect(Collectors.groupingBy(Finding::kind, TreeMap::new, Collectors.toList()))
                .forEach((kind, all) -> {
                    shown.addAll(all.subList(0, Math.min(all.size(), MOST_OF_A_KIND)));
                    if (all.size() > MOST_OF_A_KIND) {
                        shown.add(
                                new Finding(kind, "", "And " + (all.size() - MOST_OF_A_KIND) + " more of this kind."));
                    }
                });
        return shown;
    }

    /** Whether a destination is too late, and neither a pause nor a rate alone explains it. */
    public boolean isStalled(WheelStatus status, DestinationStatus destination) {
        Operations.Flow flow = destination.flow();
        boolean failing = down.recentFailure(destination.to()).isPresent();
        boolean explained = flow.paused() || (flow.perSecond() != null && !failing);
        return !explained && Diagnosis.overdue(status, destination).compareTo(stalledAfter) > 0;
    }

    private List<Finding> ofWheel(WheelStatus status) {
        List<Finding> findings = new ArrayList<>();
        if (status.unownedShards() > 0) {
            findings.add(new Finding(
                    Kind.UNOWNED_SHARDS,
                    "",
                    status.unownedShards() + " of " + status.shards() + " shards have no owner, so their messages"
                            + " wait. If this lasts, no running instance delivers: start one."
                            + " After a move that broke off, run that again."));
        }
        Instant uncascaded = status.oldestUncascaded();
        if (uncascaded != null && uncascaded.plus(stalledAfter).isBefore(status.now())) {
            findings.add(new Finding(
                    Kind.STALLED,
                    "",
                    "A message is " + words(Duration.between(uncascaded, status.now())) + " late and still on a coarse"
                            + " level. Delivery was stopped, or the database is too slow for the cascade."));
        }
        Instant owed = status.series().oldestOwed();
        if (owed != null && owed.plus(stalledAfter).isBefore(status.now())) {
            Inspection.Count behind = status.series().behind();
            findings.add(new Finding(
                    Kind.SERIES_BEHIND,
                    "",
                    (behind.accuracy() == Inspection.Accuracy.EXACT ? "" : "At least ") + behind.value()
                            + (behind.value() == 1 ? " series is" : " series are") + " behind, by up to "
                            + words(Duration.between(owed, status.now()))
                            + ". Their earlier occurrences cannot leave, or no"
                            + " instance of this version delivers. The list of series shows which."));
        }
        WheelStatus.OldSnapshot snapshot = status.oldSnapshot();
        if (snapshot != null) {
            findings.add(new Finding(
                    Kind.OLD_SNAPSHOT,
                    "",
                    "The database cannot remove about " + snapshot.deadRows() + " deleted rows, because "
                            + snapshot.holder() + " has kept a snapshot for at least " + words(snapshot.age())
                            + ". That slows delivery. Let it finish, or end it."));
        }
        long parked = status.parked().value();
        if (parked > 0) {
            String about = status.parked().accuracy() == Inspection.Accuracy.EXACT ? "" : "About ";
            findings.add(new Finding(
                    Kind.PARKED,
                    "",
                    (parked == 1 ? "1 message is" : about + parked + " messages are")
                            + " parked. Mend the cause, then retry or discard."));
        }
        return findings;
    }

    private Optional<Finding> ofDestination(
            WheelStatus status, DestinationStatus destination, @Nullable String downReason) {
        String topic = destination.to().topic();
        Duration overdue = Diagnosis.overdue(status, destination);
        String late = overdue.toSeconds() == 0 ? "" : " Its oldest message is " + words(overdue) + " late.";
        if (destination.topicLost()) {
            return Optional.of(new Finding(
                    Kind.LOST_TOPIC,
                    topic,
                    "Its row in delay_destination is gone or holds no topic name, so its messages wait." + late
                            + " Delete an unreadable row, then resume the topic by its real name. Or cancel them."));
        }
        if (destination.flow().paused()) {
            return Optional.of(new Finding(Kind.PAUSED, topic, "Nothing leaves until it is resumed." + late));
        }
        if (downReason != null) {
            return Optional.of(new Finding(
                    Kind.DOWN, topic, "Its messages stay stored and are retried." + late + " Cause: " + downReason));
        }
        if (isStalled(status, destination)) {
            String cause = down.recentFailure(destination.to())
                    .map(reason -> " A publish failed lately: " + reason)
                    .orElse(
                            status.unownedShards() > 0
                                    ? " Its shard may have no owner."
                                    : " Look for a burst, a slow database or broker, or an open transaction that has locked the message.");
            return Optional.of(new Finding(Kind.STALLED, topic, late.strip() + cause));
        }
        return overdue.compareTo(stalledAfter) > 0
                ? Optional.of(new Finding(Kind.PACED, topic, "Its rate limit may be holding messages back." + late))
                : Optional.empty();
    }

    private static String words(Duration time) {
        if (time.toDays() > 0) {
            return time.toDays() + " d " + time.toHoursPart() + " h";
        }
        if (time.toHours() > 0) {
            return time.toHours() + " h " + time.toMinutesPart() + " min";
        }
        return (time.toMinutes() > 0 ? time.toMinutes() + " min " : "") + time.toSecondsPart() + " s";
    }
}
