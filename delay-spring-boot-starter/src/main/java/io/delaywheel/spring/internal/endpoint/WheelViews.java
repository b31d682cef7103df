package io.delaywheel.spring.internal.endpoint;

import static java.util.Objects.requireNonNull;

import io.delaywheel.Destination;
import io.delaywheel.Inspection;
import io.delaywheel.Inspection.Count;
import io.delaywheel.Operations;
import io.delaywheel.WheelStatus;
import io.delaywheel.WheelStatus.DestinationStatus;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.Times;
import io.delaywheel.spring.internal.health.Diagnosis;
import io.delaywheel.spring.internal.health.LatenessHistogram;
import io.delaywheel.spring.internal.health.WheelDiagnostics;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The endpoint's answers about the wheel as a whole. */
public final class WheelViews {

    private static final int MOST_DESTINATIONS = 200;

    /** Every message is overdue for the moment that its delivery takes. */
    private static final Duration LATE_FROM = Duration.ofSeconds(2);

    private final Inspection inspection;
    private final WheelDiagnostics diagnostics;
    private final @Nullable Supplier<LatenessHistogram> lateness;

    /** The state of a destination, most urgent first. */
    private enum State {
        LOST_TOPIC,
        DOWN,
        STALLED,
        PAUSED,
        PACED,
        OK
    }

    /** @param lateness null in an application without Micrometer */
    public WheelViews(
            Inspection inspection, WheelDiagnostics diagnostics, @Nullable Supplier<LatenessHistogram> lateness) {
        this.inspection = inspection;
        this.diagnostics = diagnostics;
        this.lateness = lateness;
    }

    static List<JsonAnswer> findings(Diagnosis diagnosis) {
        return diagnosis.findings().stream()
                .map(finding -> JsonAnswer.of("kind", finding.kind().label())
                        .with("fault", finding.kind().isFault())
                        .with("topic", finding.subject().isEmpty() ? null : finding.subject())
                        .with("text", finding.text()))
                .toList();
    }

    JsonAnswer summary() {
        Diagnosis diagnosis = diagnostics.diagnose();
        WheelStatus status = diagnosis.status();
        Map<Destination, Count> overdue = inspection.overdue();
        return JsonAnswer.of("now", status.now())
                .with("status", diagnosis.verdict())
                .with("findings", findings(diagnosis))
                .with(
                        "overdueMs",
                        status.overdueAge(Operations.Flow.FREE::equals).toMillis())
                .with("parked", status.parked())
                .with(
                        "series",
                        JsonAnswer.of("stored", status.series().stored())
                                .with("behind", status.series().behind()))
                .with(
                        "levels",
                        status.levels().stream()
                                .map(level ->
                                        JsonAnswer.of("name", level.name()).with("pending", level.pending()))
                                .toList())
                .with("lateness", lateness == null ? null : histogram(lateness.get()))
                .with(
                        "destinations",
                        status.destinations().stream()
                                .sorted(Comparator.comparing((DestinationStatus one) -> state(diagnosis, one))
                                        .thenComparing(one -> lateBy(status, one), Comparator.reverseOrder()))
                                .limit(MOST_DESTINATIONS)
                                .map(destination -> destination(diagnosis, destination, overdue.get(destination.to())))
                                .toList())
                .with("destinationCount", status.destinations().size())
                .with("late", late(status, overdue))
                .with("shards", status.shards())
                .with("shardsUnowned", status.unownedShards())
                .with(
                        "instances",
                        status.instances().stream().map(WheelViews::instance).toList());
    }

    /** The sums over all late destinations, those that the summary leaves out included. */
    private static JsonAnswer late(WheelStatus status, Map<Destination, Count> overdue) {
        List<DestinationStatus> late = status.destinations().stream()
                .filter(one -> !lateBy(status, one).isZero() && overdue.containsKey(one.to()))
                .toList();
        List<Count> counts =
                late.stream().map(one -> requireNonNull(overdue.get(one.to()))).toList();
        return JsonAnswer.of("destinations", late.size())
                .with(
                        "messages",
                        new Count(
                                counts.stream().mapToLong(Count::value).sum(),
                                counts.stream()
                                        .map(Count::accuracy)
                                        .max(Comparator.naturalOrder())
                                        .orElse(Inspection.Accuracy.EXACT)))
                .with(
                        "oldestMs",
                        late.stream()
                                .mapToLong(one -> lateBy(status, one).toMillis())
                                .max()
                                .orElse(0));
    }

    /** Zero for a destination that is on time, so that those keep their order from one summary to the next. */
    private static Duration lateBy(WheelStatus status, DestinationStatus destination) {
        Duration age = Diagnosis.overdue(status, destination);
        return age.compareTo(LATE_FROM) < 0 ? Duration.ZERO : age;
    }

    JsonAnswer timeline(@Nullable String range, @Nullable String from) {
        return switch (range == null ? "hour" : range) {
            case "hour" -> timeline(from, Duration.ofMinutes(1), 60);
            case "day" -> timeline(from, Duration.ofMinutes(30), 48);
            case "month" -> timeline(from, Duration.ofDays(1), 31);
            default ->
                throw new IllegalArgumentException("The range is " + Text.quote(range) + ". Give hour, day or month.");
        };
    }

    private JsonAnswer timeline(@Nullable String from, Duration width, int bars) {
        Instant start = from == null ? inspection.status().now() : Times.instant(from);
        Inspection.Timeline timeline = inspection.timeline(start, width, bars);
        return JsonAnswer.of("from", start)
                .with("widthMs", width.toMillis())
                .with("accuracy", timeline.accuracy())
                .with("counts", timeline.counts());
    }

    private JsonAnswer destination(Diagnosis diagnosis, DestinationStatus destination, @Nullable Count overdue) {
        Duration age = Diagnosis.overdue(diagnosis.status(), destination);
        return JsonAnswer.of("to", destination.to())
                .with("state", state(diagnosis, destination))
                .with("reason", diagnosis.down().get(destination.to()))
                .with("perSecond", destination.flow().perSecond())
                .with("overdue", age.isZero() ? null : overdue)
                .with("overdueMs", age.toMillis())
                .with("parked", destination.parked());
    }

    private State state(Diagnosis diagnosis, DestinationStatus destination) {
        if (destination.topicLost()) {
            return State.LOST_TOPIC;
        }
        if (destination.flow().paused()) {
            return State.PAUSED;
        }
        if (diagnosis.down().containsKey(destination.to())) {
            return State.DOWN;
        }
        if (diagnostics.isStalled(diagnosis.status(), destination)) {
            return State.STALLED;
        }
        return destination.flow().perSecond() == null ? State.OK : State.PACED;
    }

    private static JsonAnswer instance(WheelStatus.InstanceStatus instance) {
        return JsonAnswer.of("id", instance.id())
                .with("name", instance.name())
                .with("self", instance.self())
                .with("alive", instance.alive())
                .with("seen", instance.seen())
                .with("shards", instance.shards());
    }

    private static JsonAnswer histogram(LatenessHistogram lateness) {
        List<JsonAnswer> buckets = new ArrayList<>();
        for (int i = 0; i < lateness.counts().size(); i++) {
            Long upToMs = i < LatenessHistogram.BOUNDS.size()
                    ? LatenessHistogram.BOUNDS.get(i).toMillis()
                    : null;
            buckets.add(JsonAnswer.of("upToMs", upToMs)
                    .with("count", lateness.counts().get(i)));
        }
        return JsonAnswer.of("minutes", LatenessHistogram.WINDOW.toMinutes())
                .with("maxMs", lateness.max().toMillis())
                .with("buckets", buckets);
    }
}
