package io.delaywheel.spring.actuate;

import io.delaywheel.Destination;
import io.delaywheel.Inspection;
import io.delaywheel.Inspection.Count;
import io.delaywheel.Operations;
import io.delaywheel.WheelStatus;
import io.delaywheel.WheelStatus.DestinationStatus;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The endpoint's answers about the wheel as a whole. */
final class Summary {

    private static final int MOST_DESTINATIONS = 200;

    private final Inspection inspection;
    private final Examiner examiner;
    private final RecentLateness lateness;

    /** The state of a destination, most urgent first. */
    private enum State {
        DOWN,
        STALLED,
        PAUSED,
        PACED,
        OK
    }

    Summary(Inspection inspection, Examiner examiner, RecentLateness lateness) {
        this.inspection = inspection;
        this.examiner = examiner;
        this.lateness = lateness;
    }

    static List<Json> findings(Examination examination) {
        return examination.findings().stream()
                .map(finding -> Json.of("kind", finding.kind().label())
                        .with("fault", finding.kind().isFault())
                        .with("topic", finding.subject().isEmpty() ? null : finding.subject())
                        .with("text", finding.text()))
                .toList();
    }

    Json summary() {
        Examination examination = examiner.examine();
        WheelStatus status = examination.status();
        Map<Destination, Count> overdue = inspection.overdue();
        return Json.of("now", status.now())
                .with("status", examination.verdict())
                .with("findings", findings(examination))
                .with(
                        "overdueMs",
                        status.overdueAge(Operations.Flow.FREE::equals).toMillis())
                .with("parked", status.parked())
                .with(
                        "levels",
                        status.levels().stream()
                                .map(level -> Json.of("name", level.name()).with("pending", level.pending()))
                                .toList())
                .with("lateness", lateness.json())
                .with(
                        "destinations",
                        status.destinations().stream()
                                .sorted(Comparator.comparing(destination -> state(examination, destination)))
                                .limit(MOST_DESTINATIONS)
                                .map(destination ->
                                        destination(examination, destination, overdue.get(destination.to())))
                                .toList())
                .with("shards", status.shards())
                .with("shardsUnowned", status.unownedShards())
                .with(
                        "instances",
                        status.instances().stream().map(Summary::instance).toList());
    }

    Json timeline(@Nullable String range, @Nullable String from) {
        return switch (range == null ? "hour" : range) {
            case "hour" -> timeline(from, Duration.ofMinutes(1), 60);
            case "day" -> timeline(from, Duration.ofMinutes(30), 48);
            case "month" -> timeline(from, Duration.ofDays(1), 31);
            default ->
                throw new IllegalArgumentException("The range is " + Text.quote(range) + ". Give hour, day or month.");
        };
    }

    private Json timeline(@Nullable String from, Duration width, int bars) {
        Instant start = from == null ? inspection.status().now() : Times.instant(from);
        Inspection.Timeline timeline = inspection.timeline(start, width, bars);
        return Json.of("from", start)
                .with("widthMs", width.toMillis())
                .with("accuracy", timeline.accuracy())
                .with("counts", timeline.counts());
    }

    private Json destination(Examination examination, DestinationStatus destination, @Nullable Count overdue) {
        Duration age = Examination.overdue(examination.status(), destination);
        return Json.of("to", destination.to())
                .with("state", state(examination, destination))
                .with("reason", examination.down().get(destination.to()))
                .with("perSecond", destination.flow().perSecond())
                .with("overdue", age.isZero() ? null : overdue)
                .with("overdueMs", age.toMillis())
                .with("parked", destination.parked());
    }

    private State state(Examination examination, DestinationStatus destination) {
        if (destination.flow().paused()) {
            return State.PAUSED;
        }
        if (examination.down().containsKey(destination.to())) {
            return State.DOWN;
        }
        if (examiner.isStalled(examination.status(), destination)) {
            return State.STALLED;
        }
        return destination.flow().perSecond() == null ? State.OK : State.PACED;
    }

    private static Json instance(WheelStatus.InstanceStatus instance) {
        return Json.of("id", instance.id())
                .with("name", instance.name())
                .with("self", instance.self())
                .with("alive", instance.alive())
                .with("seen", instance.seen())
                .with("shards", instance.shards());
    }
}
