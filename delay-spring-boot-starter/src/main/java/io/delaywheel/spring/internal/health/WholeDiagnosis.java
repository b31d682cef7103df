package io.delaywheel.spring.internal.health;

import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/**
 * The readings of all wheels.
 *
 * @param shared the findings that belong to no one wheel
 */
public record WholeDiagnosis(List<WheelReadings.Reading> wheels, List<Diagnosis.Finding> shared) {
    private static final List<String> WORST_FIRST = List.of("DOWN", "DEGRADED", "UNKNOWN", "UP");

    /** One tenant's database that is down must not take the application from all others. */
    public String verdict() {
        List<String> verdicts =
                wheels.stream().map(WheelReadings.Reading::verdict).toList();
        if (!verdicts.isEmpty() && verdicts.stream().allMatch("DOWN"::equals)) {
            return "DOWN";
        }
        return verdicts.contains("DOWN")
                        || verdicts.contains("DEGRADED")
                        || shared.stream().anyMatch(one -> one.kind().isFault())
                ? "DEGRADED"
                : "UP";
    }

    /** The diagnoses of those that can be read. */
    public List<Diagnosis> diagnoses() {
        return wheels.stream()
                .map(WheelReadings.Reading::diagnosis)
                .filter(Objects::nonNull)
                .toList();
    }

    public List<WheelReadings.Reading> worstFirst() {
        return wheels.stream()
                .sorted(Comparator.comparing((WheelReadings.Reading one) -> WORST_FIRST.indexOf(one.verdict()))
                        .thenComparing(one -> one.diagnosis() == null
                                || one.diagnosis().findings().isEmpty()))
                .toList();
    }
}
