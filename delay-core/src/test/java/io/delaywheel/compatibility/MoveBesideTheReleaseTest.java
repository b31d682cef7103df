package io.delaywheel.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.contract.TestDatabase;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** An instance of the release that is started by mistake knows nothing of moves. */
@Tag("ci")
@Timeout(120)
class MoveBesideTheReleaseTest {

    @ParameterizedTest
    @MethodSource("io.delaywheel.compatibility.SharedWheel#eachDatabase")
    void theReleaseDeliversNothingFromAWheelThatIsHalfMoved(SharedWheel wheel) {
        try (HikariDataSource elsewhere = TestDatabase.H2.create()) {
            wheel.second().send(Instance.message("in both wheels", Duration.ofMinutes(1)));
            Runnable finish = wheel.breakOffAMove(elsewhere);

            for (int i = 0; i < 3; i++) {
                wheel.second().advance(Duration.ofHours(1));
            }

            assertThat(wheel.second().outbox.texts()).isEmpty();
            wheel.second().engine.close();
            finish.run();
            assertThat(wheel.rows()).isZero();
        }
    }
}
