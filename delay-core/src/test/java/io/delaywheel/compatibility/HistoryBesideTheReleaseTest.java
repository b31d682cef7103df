package io.delaywheel.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.Ending;
import io.delaywheel.History;
import io.delaywheel.MessageQuery;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** History beside the release, which writes none. */
@Tag("ci")
@Timeout(120)
class HistoryBesideTheReleaseTest {

    private static final String DATABASES = "io.delaywheel.compatibility.SharedWheel#eachDatabase";
    private static final Duration HOUR = Duration.ofHours(1);

    private static History history(SharedWheel wheel) {
        return wheel.first().scheduler.history(MessageQuery.ALL.withTag("t"), null, 10);
    }

    @ParameterizedTest
    @MethodSource(DATABASES)
    void historyIsCompleteAcrossARestartButOnlySinceTheReleaseLastDelivered(SharedWheel wheel) {
        wheel.withHistory();
        wheel.first().advance(HOUR);
        Instant start = history(wheel).completeSince().orElseThrow();
        wheel.first().engine.close();
        wheel.first().advance(HOUR);
        assertThat(history(wheel).completeSince()).contains(start);

        wheel.first().send(Instance.message("unrecorded", HOUR).tag("t"));
        wheel.handOver().advance(HOUR);
        assertThat(wheel.second().outbox.texts()).containsExactly("unrecorded");
        assertThat(history(wheel).completeSince()).isEmpty();
        wheel.second().engine.close();
        assertThat(history(wheel).completeSince()).isEmpty();

        wheel.first().send(Instance.message("recorded", HOUR).tag("t"));
        wheel.first().advance(HOUR);
        assertThat(history(wheel))
                .singleElement()
                .extracting(Ending::at)
                .isEqualTo(history(wheel).completeSince().orElseThrow());
    }
}
