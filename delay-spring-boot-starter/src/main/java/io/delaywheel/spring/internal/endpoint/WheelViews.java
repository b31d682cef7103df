package io.delaywheel.spring.internal.endpoint;

import static java.util.Objects.requireNonNullElse;

import io.delaywheel.Destination;
import io.delaywheel.Inspection;
import io.delaywheel.Inspection.Count;
import io.delaywheel.WheelStatus;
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

    private static final int MOST_IN_A_BREAKDOWN = 20;

    private final Inspection inspection;
    private final WheelDiagnostics diagnostics;
    private final @Nullable Supplier<LatenessHistogram> lateness;

    /** @param lateness null in an application without Micrometer */
    public WheelViews(
            Inspection inspection, WheelDiagnostics diagnostics, @Nullable Supplier<LatenessHistogram> lateness) {
        this.inspection = inspection;
        this.diagnostics = diagnostics;
        this.lateness = lateness;
    }

    static List<JsonAnswer> findings(List<Diagnosis.Finding> findings) {
        return findings.stream()
                .map(finding -> JsonAnswer.of("kind", finding.kind().label())
                        .with("fault", finding.kind().isFault())
                        .with("topic", finding.subject().isEmpty() ? null : finding.subject())
                        .with("text", finding.text()))
                .toList();
    }

    /** @param size how many destinations to list. With it or a filter, all that were ever used are among them. */
    JsonAnswer summary(@Nullable String filter, int offset, @Nullable Integer size) {
        Diagnosis diagnosis = diagnostics.diagnose();
        WheelStatus status = diagnosis.status();
        DestinationViews destinations = new DestinationViews(
                diagnostics,
                diagnosis,
                inspection.overdue(),
                filter == null && size == null ? List.of() : inspection.destinations());
        JsonAnswer summary = JsonAnswer.of("now", status.now())
                .with("status", diagnosis.verdict())
                .with("findings", findings(diagnosis.findings()))
                .with("overdueMs", diagnosis.overdueMs())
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
                .with("late", destinations.late())
                .with("shards", status.shards())
                .with("shardsUnowned", status.unownedShards())
                .with(
                        "instances",
                        status.instances().stream().map(WheelViews::instance).toList());
        return destinations.addPage(
                summary, requireNonNullElse(filter, ""), offset, requireNonNullElse(size, MOST_DESTINATIONS));
    }

    /** The destinations that have most falling due in a period. */
    JsonAnswer breakdown(@Nullable Instant from, @Nullable Instant before) {
        if (from == null || before == null) {
            throw new IllegalArgumentException(
                    "The period is missing. Give from and before, such as 2030-01-31T09:00:00Z.");
        }
        Map<Destination, Count> counts = inspection.fallingDue(from, before);
        return JsonAnswer.of("destinationCount", counts.size())
                .with(
                        "destinations",
                        counts.entrySet().stream()
                                .sorted(Comparator.comparing((Map.Entry<Destination, Count> one) ->
                                                -one.getValue().value())
                                        .thenComparing(one -> one.getKey().topic()))
                                .limit(MOST_IN_A_BREAKDOWN)
                                .map(one -> JsonAnswer.of("to", one.getKey()).with("due", one.getValue()))
                                .toList());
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
