package io.delaywheel.spring.internal.endpoint;

import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.CompactedStatus;
import io.delaywheel.spring.internal.health.Diagnosis;
import io.delaywheel.spring.internal.health.WheelDiagnostics;
import io.delaywheel.spring.internal.health.WheelReadings;
import io.delaywheel.spring.internal.health.WholeDiagnosis;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.springframework.dao.DataAccessException;

/** What a health indicator says, in no version's types. */
public record HealthReport(String status, Map<String, Object> details) {

    /** That of the wheel, or of all. */
    public static HealthReport of(WheelDiagnostics diagnostics, WheelReadings readings) {
        if (readings.areOfTenants()) {
            WholeDiagnosis whole = readings.read();
            return new HealthReport(
                    whole.verdict(), TenantViews.forHealth(whole).fields());
        }
        try {
            Diagnosis diagnosis = diagnostics.diagnose();
            return new HealthReport(
                    diagnosis.verdict(),
                    JsonAnswer.of("findings", WheelViews.findings(diagnosis.findings()))
                            .with("overdueMs", diagnosis.overdueMs())
                            .with("shardsOwned", diagnosis.status().ownShards())
                            .with("shardsUnowned", diagnosis.status().unownedShards())
                            .fields());
        } catch (DataAccessException e) {
            return new HealthReport(
                    "DOWN",
                    JsonAnswer.of("error", "The delay tables cannot be read: " + Text.reason(e))
                            .fields());
        }
    }

    /** That of the listeners and tables on compacted topics, of which up to 100 are listed, the troubled ones first. */
    public static HealthReport of(List<CompactedStatus> statuses) {
        return new HealthReport(
                statuses.stream().anyMatch(HealthReport::isTroubled) ? "DEGRADED" : "UP",
                JsonAnswer.of(
                                "readers",
                                statuses.stream()
                                        .sorted(Comparator.comparing(one -> !isTroubled(one)))
                                        .limit(100)
                                        .map(HealthReport::describe)
                                        .toList())
                        .fields());
    }

    private static boolean isTroubled(CompactedStatus status) {
        return status.state() == CompactedStatus.State.FAILING
                || status.failingKeys() > 0
                || status.undecodableKeys() > 0;
    }

    private static JsonAnswer describe(CompactedStatus status) {
        return JsonAnswer.of("topic", status.topic())
                .with("checkpoint", status.checkpoint())
                .with("state", status.state())
                .with("ageMs", status.age() == null ? null : status.age().toMillis())
                .with("failingKeys", status.failingKeys())
                .with("undecodableKeys", status.undecodableKeys())
                .with("fault", status.fault());
    }
}
