package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.tuple;

import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayId;
import io.delaywheel.Due;
import io.delaywheel.Operations;
import io.delaywheel.RescheduleOutcome;
import io.delaywheel.SeriesOperations;
import io.delaywheel.SeriesOutcome;
import io.delaywheel.TagCancellation;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.PublishResult;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The calls that change a series. From 10:59 on, the occurrence for 11:00 is stored. */
abstract class SeriesChangeCases extends WithSeries {

    SeriesChangeCases(TestDatabase database) {
        super(database);
    }

    @ParameterizedTest
    @ValueSource(strings = {"name", "id", "tag"})
    void aCancelEndsItWithWhatIsStored(String by) {
        DelayId id = send(series(HOURLY).tag("t")).id();
        jumpTo("10:59");
        engine.series().sendNow("s");

        Object answer =
                switch (by) {
                    case "name" -> scheduler.cancel("s");
                    case "id" -> scheduler.cancel(id);
                    default -> scheduler.cancelTag("t");
                };
        runTo("13:00");

        assertThat(answer).isIn(CancelOutcome.CANCELLED, new TagCancellation(1, 0));
        assertThat(sent()).isEmpty();
        assertNoRowsLeft();
    }

    @Test
    void afterACancelOnlyTheAttemptedOccurrenceArrives() {
        send(series(HOURLY));
        outbox.answer = message -> PublishResult.unknown("time-out");
        runTo("11:00");

        assertThat(scheduler.cancel("s")).isEqualTo(CancelOutcome.CANCELLED);
        outbox.answer = message -> PublishResult.ACKNOWLEDGED;
        runTo("13:00");

        assertThat(sent()).containsOnly("a 11:00");
        assertNoRowsLeft();
    }

    @Test
    void aCancelJustAfterTheEndLeavesNothingBehind() {
        send(series(HOURLY.times(1)));
        runTo("11:00");

        assertThat(scheduler.cancel("s")).isEqualTo(CancelOutcome.NOT_FOUND);
        assertNoRowsLeft();
    }

    @Test
    void aCancelIsTooLateOnceTheLastOccurrenceIsAttempted() {
        send(series(HOURLY.times(1)));
        outbox.answered = new CompletableFuture<>();
        runTo("11:00");

        assertThat(scheduler.cancel("s")).isEqualTo(CancelOutcome.TOO_LATE);
    }

    @ParameterizedTest
    @CsvSource({"10:45, a 10:45; a 12:00; a 13:00", "11:15, a 11:15; a 12:00; a 13:00", "12:15, a 12:15; a 13:00"})
    void aRescheduleMovesTheNextOccurrenceAndLeavesOutWhatItPasses(String time, String wanted) {
        send(series(HOURLY));

        assertThat(scheduler.reschedule("s", Due.at(at(time)), null)).isEqualTo(RescheduleOutcome.RESCHEDULED);
        runTo("13:00");

        assertThat(String.join("; ", sent())).isEqualTo(wanted);
        assertThat(nominal(outbox.published.get(0))).isEqualTo(at("11:00"));
    }

    @Test
    void aMoveAndItsPayloadOutlastAPause() {
        send(series(HOURLY));
        jumpTo("10:59");
        scheduler.reschedule("s", Due.at(at("11:15")), payload("b"));
        jumpTo("11:14");

        engine.series().pause("s");
        engine.series().resume("s");
        runTo("12:00");

        assertThat(sent()).containsExactly("b 11:15", "b 12:00");
    }

    @ParameterizedTest
    @ValueSource(strings = {"10:30", "10:59"})
    void eachSkipLeavesOutOneMore(String time) {
        send(series(HOURLY));
        jumpTo(time);

        engine.series().skipNext("s");
        engine.series().skipNext("s");
        runTo("13:00");

        assertThat(outbox.published).extracting(WithSeries::number).containsExactly(3L);
    }

    @Test
    void sendNowAddsOneEvenUnderAPause() {
        send(series(HOURLY));
        jumpTo("10:30");
        engine.series().pause("s");

        DelayId id = engine.series().sendNow("s").orElseThrow().id();
        engine.step();

        assertThat(outbox.published)
                .extracting(Delivery::id, WithSeries::number)
                .containsExactly(tuple(id, 0L));
        assertThat(stored().next()).startsWith(at("11:00"));
    }

    @Test
    void sendNowHasALimit() {
        send(series(HOURLY));
        IntStream.range(0, 32).forEach(i -> engine.series().sendNow("s"));

        assertThatIllegalStateException()
                .isThrownBy(() -> engine.series().sendNow("s"))
                .withMessageContaining("32 occurrences");
    }

    @Test
    void anActionTellsWhetherItChangedAnything() {
        send(series(HOURLY));
        send(message("a", HOUR).name("single"));
        SeriesOperations series = engine.series();

        assertThat(List.of(
                        series.resume("s"),
                        series.pause("s"),
                        series.pause("s"),
                        series.pause("single"),
                        series.skipNext("none")))
                .containsExactly(
                        SeriesOutcome.UNCHANGED,
                        SeriesOutcome.DONE,
                        SeriesOutcome.UNCHANGED,
                        SeriesOutcome.NOT_FOUND,
                        SeriesOutcome.NOT_FOUND);
    }

    @Test
    void aRolledBackActionChangesNothing() {
        send(series(HOURLY));
        jumpTo("10:59");

        rolledBack(() -> {
            engine.series().skipNext("s");
            engine.series().sendNow("s");
            scheduler.cancel("s");
        });
        runTo("11:00");

        assertThat(sent()).containsExactly("a 11:00");
    }

    @Test
    void aSeriesIsNoParkedMessage() {
        DelayId id = send(series(HOURLY)).id();

        assertThat(operations.discardParked(id).changed()
                        + operations
                                .retryParked(id, Operations.Overtaken.SEND_OUT_OF_ORDER)
                                .changed())
                .isZero();
        assertThat(engine.inspection().status().parked().value()).isZero();
    }
}
