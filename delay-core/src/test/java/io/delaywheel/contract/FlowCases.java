package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayId;
import io.delaywheel.Operations;
import io.delaywheel.engine.Engine;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.PublishResult;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Expiry, pause and rate. */
abstract class FlowCases extends Cases {
    FlowCases(TestDatabase database) {
        super(database);
    }

    @Test
    void aMessageThatWouldLeaveTooLateIsDroppedAndAnnounced() {
        send(message("just in time", SECOND).expires(Duration.ofSeconds(10)));
        DelayId late =
                send(message("late", SECOND).expires(Duration.ofMillis(9_999))).id();
        send(message("never expires", SECOND));

        advance(Duration.ofSeconds(11));

        assertThat(outbox.texts()).containsExactlyInAnyOrder("just in time", "never expires");
        assertThat(heard.expired).extracting(Delivery::id).containsExactly(late);
        assertNoRowsLeft();
    }

    @Test
    void aKeyedRepeatDoesNotExpireSoThatTheLastValueStaysLast() {
        send(message("A=1", SECOND).key("A"));
        send(message("A=2", SECOND).key("A").expires(SECOND));
        outbox.answer = sent -> sent.repeat() ? PublishResult.ACKNOWLEDGED : PublishResult.unknown("timed out");
        advance(SECOND);

        advance(Duration.ofHours(1));

        assertThat(outbox.texts()).containsExactly("A=1", "A=2", "A=1", "A=2");
    }

    @Test
    void aPauseFromAnyInstanceHoldsOneDestination() {
        Operations elsewhere = stepped(pool, settings()).operations();
        elsewhere.pause(OTHER);
        sendAll(3, i -> message(OTHER, "p" + i, SECOND).key("k").name("n" + i));
        send(message("free", SECOND));

        advance(Duration.ofDays(1));
        assertThat(outbox.texts()).containsExactly("free");
        assertThat(operations.flow(OTHER).paused()).isTrue();
        assertThat(scheduler.cancel("n1")).isEqualTo(CancelOutcome.CANCELLED);

        elsewhere.resume(OTHER);
        engine.step();
        assertThat(outbox.texts()).containsExactly("free", "p0", "p2");
    }

    @Test
    void aRateIsSharedByAllInstancesAndLeavesOtherDestinationsOnTime() {
        Engine second = stepped(pool, settings());
        operations.limitRate(OTHER, 100);
        sendAll(600, i -> message(OTHER, "burst", Duration.ZERO));

        for (int i = 1; i <= 30; i++) {
            send(message("live", Duration.ofMillis(100)));
            advance(Duration.ofMillis(100));
            second.step();
            if (i > 2) {
                assertThat(outbox.texts()).filteredOn("live"::equals).hasSize(i);
            }
        }
        assertThat(outbox.texts())
                .filteredOn("burst"::equals)
                .as("a quarter of a second in hand, then 2.9 s")
                .hasSize(25 + 290);

        operations.removeRateLimit(OTHER);
        advance(SECOND);
        second.step();
        assertNoRowsLeft();
    }

    @Test
    void aRateOutOfRangeIsRefused() {
        for (double rate : new double[] {0, -1, Double.NaN, 1e9}) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> operations.limitRate(ORDERS, rate))
                    .withMessageContaining("rate");
        }
        assertThat(operations.flow(ORDERS)).isEqualTo(Operations.Flow.FREE);
    }
}
