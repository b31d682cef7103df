package io.delaywheel.spring.internal.health;

import io.delaywheel.Inspection;
import io.delaywheel.Operations;
import io.delaywheel.WheelStatus;
import io.delaywheel.WheelStatus.DestinationStatus;
import io.delaywheel.pulsar.intake.IntakeStatus;
import io.delaywheel.pulsar.internal.schema.SchemaCheck;
import io.delaywheel.spring.internal.health.Diagnosis.Finding;
import io.delaywheel.spring.internal.health.Diagnosis.Kind;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads the status of the wheel and says in words what is late, and why. */
public final class WheelDiagnostics {

    private static final int MOST_FINDINGS = 20;

    private final Inspection inspection;
    private final DownDestinations down;
    private final Supplier<List<IntakeStatus>> intake;
    private final Supplier<List<SchemaCheck.Refusal>> schemas;
    private final Supplier<List<String>> faults;
    private final Duration stalledAfter;

    public WheelDiagnostics(
            Inspection inspection,
            DownDestinations down,
            Supplier<List<IntakeStatus>> intake,
            Supplier<List<SchemaCheck.Refusal>> schemas,
            Supplier<List<String>> faults,
            Duration stalledAfter) {
        this.inspection = inspection;
        this.down = down;
        this.intake = intake;
        this.schemas = schemas;
        this.faults = faults;
        this.stalledAfter = stalledAfter;
    }

    public Diagnosis diagnose() {
        DownDestinations.StatusReading reading = down.beside(inspection::status);
        WheelStatus status = reading.status();
        List<Finding> findings = new ArrayList<>(ofWheel(status));
        faults.get().forEach(fault -> findings.add(new Finding(Kind.STALLED, "", fault)));
        for (DestinationStatus destination : status.destinations()) {
            ofDestination(status, destination, reading.down().get(destination.to()))
                    .ifPresent(findings::add);
        }
        intake.get().stream()
                .filter(topic -> topic.state().isFault())
                .forEach(topic -> findings.add(
                        new Finding(Kind.INTAKE, topic.topic(), "Intake is " + topic.state() + ": " + topic.reason())));
        schemas.get()
                .forEach(refusal ->
                        findings.add(new Finding(Kind.SCHEMA, refusal.to().topic(), refusal.text())));
        return new Diagnosis(
                status,
                reading.down(),
                findings.stream()
                        .sorted(Comparator.comparing(Finding::kind))
                        .limit(MOST_FINDINGS)
                        .toList());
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
                            + " wait. If this lasts, no running instance delivers: start one."));
        }
        Instant uncascaded = status.oldestUncascaded();
        if (uncascaded != null && uncascaded.plus(stalledAfter).isBefore(status.now())) {
            findings.add(new Finding(
                    Kind.STALLED,
                    "",
                    "A message is " + words(Duration.between(uncascaded, status.now())) + " late and still on a coarse"
                            + " level. Delivery was stopped, or the database is too slow for the cascade."));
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
                            " Look for a burst, a slow database or broker, or an open transaction that has locked the message.");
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
