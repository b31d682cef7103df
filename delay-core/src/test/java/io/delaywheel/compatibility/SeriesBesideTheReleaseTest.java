package io.delaywheel.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayedMessage;
import io.delaywheel.IfMissed;
import io.delaywheel.Repeat;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What the release, which knows no series, does with one. */
@Tag("ci")
@Timeout(120)
class SeriesBesideTheReleaseTest {

    private static final String DATABASES = "io.delaywheel.compatibility.SharedWheel#eachDatabase";
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Duration MINUTE = Duration.ofMinutes(1);

    /** Its first occurrence is due in 40 s, and so is stored at once. */
    private static void sendHourly(SharedWheel wheel) {
        Repeat hourly =
                Repeat.every(HOUR, Instant.parse("2030-01-31T10:16:00Z")).ifMissed(IfMissed.ALL);
        wheel.first()
                .send(DelayedMessage.series(Instance.ORDERS, hourly, Instance.payload("a"))
                        .name("s")
                        .tag("t"));
    }

    private static List<String> numbers(Instance instance) {
        return instance.outbox.published.stream()
                .map(one -> one.metadata().properties().get(Repeat.NUMBER_PROPERTY))
                .toList();
    }

    @ParameterizedTest
    @MethodSource(DATABASES)
    void aRollbackDeliversWhatIsStoredAndTheNextUpgradeTheRest(SharedWheel wheel) {
        sendHourly(wheel);

        wheel.second().advance(HOUR.multipliedBy(3));
        wheel.second().engine.close();
        wheel.first().advance(Duration.ZERO);

        assertThat(numbers(wheel.second())).containsExactly("1");
        assertThat(numbers(wheel.first())).containsExactly("2", "3");
    }

    @ParameterizedTest
    @MethodSource(DATABASES)
    void itsCancelByNameIsTooLateAndChangesNothing(SharedWheel wheel) {
        sendHourly(wheel);

        assertThat(wheel.second().scheduler.cancel("s")).isEqualTo(CancelOutcome.TOO_LATE);
        wheel.first().advance(HOUR.plus(MINUTE));

        assertThat(numbers(wheel.first())).containsExactly("1", "2");
    }

    @ParameterizedTest
    @MethodSource(DATABASES)
    void itsCancelByTagEndsTheSeries(SharedWheel wheel) {
        sendHourly(wheel);

        wheel.second().scheduler.cancelTag("t");
        wheel.first().advance(HOUR.plus(MINUTE));

        assertThat(numbers(wheel.first())).isEmpty();
        assertThat(wheel.rows()).isZero();
    }
}
