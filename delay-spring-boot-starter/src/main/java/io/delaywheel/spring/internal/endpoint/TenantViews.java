package io.delaywheel.spring.internal.endpoint;

import io.delaywheel.Inspection;
import io.delaywheel.NoWheelException;
import io.delaywheel.WheelStatus;
import io.delaywheel.engine.Engine;
import io.delaywheel.engine.Wheel;
import io.delaywheel.spring.internal.health.Diagnosis;
import io.delaywheel.spring.internal.health.WheelReadings;
import io.delaywheel.spring.internal.health.WholeDiagnosis;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The endpoint's and health's answers about all wheels together, and the choice of one for a request. */
public final class TenantViews {
    private static final int MOST_IN_HEALTH = 50;

    private final Engine engine;
    private final WheelReadings readings;

    public TenantViews(Engine engine, WheelReadings readings) {
        this.engine = engine;
        this.readings = readings;
    }

    /** Without a name, the only wheel answers, or else the one that any call would go to. */
    JsonAnswer within(@Nullable String wheel, Supplier<JsonAnswer> work) {
        if (wheel != null) {
            return engine.wheel(wheel).call(work);
        }
        List<Wheel> all = engine.wheels();
        return all.size() == 1 ? all.get(0).call(work) : namingItsWheel(work.get());
    }

    /** Whoever has left the wheel out may not know that there are several. */
    private JsonAnswer namingItsWheel(JsonAnswer answer) {
        try {
            return answer.with("wheel", engine.currentWheel().name());
        } catch (NoWheelException aboutNoOneWheel) {
            return answer;
        }
    }

    boolean exist() {
        return engine.hasTenants();
    }

    JsonAnswer page(@Nullable String filter, int offset, int size) {
        return describe(readings.read(), filter == null ? "" : filter, offset, size);
    }

    static JsonAnswer forHealth(WholeDiagnosis whole) {
        return describe(whole, "", 0, MOST_IN_HEALTH);
    }

    private static JsonAnswer describe(WholeDiagnosis whole, String filter, int offset, int size) {
        String part = filter.strip().toLowerCase(Locale.ROOT);
        List<WheelReadings.Reading> matching = whole.worstFirst().stream()
                .filter(one -> one.wheel().toLowerCase(Locale.ROOT).contains(part))
                .toList();
        return withSums(
                        JsonAnswer.of("status", whole.verdict()).with("findings", WheelViews.findings(whole.shared())),
                        whole.diagnoses())
                .with(
                        "wheelsByStatus",
                        whole.wheels().stream()
                                .collect(Collectors.groupingBy(
                                        WheelReadings.Reading::verdict, TreeMap::new, Collectors.counting())))
                .with("wheelCount", matching.size())
                .with(
                        "wheels",
                        matching.stream()
                                .skip(offset)
                                .limit(size)
                                .map(TenantViews::describe)
                                .toList());
    }

    private static JsonAnswer describe(WheelReadings.Reading reading) {
        JsonAnswer answer = JsonAnswer.of("name", reading.wheel())
                .with("status", reading.verdict())
                .with("error", reading.failure());
        Diagnosis diagnosis = reading.diagnosis();
        return diagnosis == null
                ? answer
                : withSums(answer, List.of(diagnosis))
                        .with("at", diagnosis.status().now())
                        .with("findings", WheelViews.findings(diagnosis.findings()));
    }

    private static JsonAnswer withSums(JsonAnswer answer, List<Diagnosis> all) {
        return answer.with(
                        "pending",
                        sum(all.stream()
                                .flatMap(one -> one.status().levels().stream())
                                .map(WheelStatus.LevelStatus::pending)
                                .toList()))
                .with(
                        "parked",
                        sum(all.stream().map(one -> one.status().parked()).toList()))
                .with(
                        "overdueMs",
                        all.stream().mapToLong(Diagnosis::overdueMs).max().orElse(0))
                .with(
                        "shardsOwned",
                        all.stream().mapToInt(one -> one.status().ownShards()).sum())
                .with(
                        "shardsUnowned",
                        all.stream()
                                .mapToInt(one -> one.status().unownedShards())
                                .sum());
    }

    /** A sum is as accurate as its worst part. */
    static Inspection.Count sum(List<Inspection.Count> counts) {
        return new Inspection.Count(
                counts.stream().mapToLong(Inspection.Count::value).sum(),
                counts.stream()
                        .map(Inspection.Count::accuracy)
                        .max(Comparator.naturalOrder())
                        .orElse(Inspection.Accuracy.EXACT));
    }
}
