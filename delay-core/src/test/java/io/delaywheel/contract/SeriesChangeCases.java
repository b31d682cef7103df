package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayId;
import io.delaywheel.Due;
import io.delaywheel.IfMissed;
import io.delaywheel.IfPending;
import io.delaywheel.MessageQuery;
import io.delaywheel.NameInUseException;
import io.delaywheel.Operations;
import io.delaywheel.Receipt;
import io.delaywheel.Repeat;
import io.delaywheel.RescheduleOutcome;
import io.delaywheel.SeriesOperations;
import io.delaywheel.SeriesOutcome;
import io.delaywheel.TagCancellation;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.PublishResult;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sending a series again, and the calls that change one. From 10:59 on, the occurrence for 11:00 is stored. */
abstract class SeriesChangeCases extends WithSeries {

    private static final Repeat HALF_PAST = Repeat.cron("0 30 * * * *", ZoneOffset.UTC);

    SeriesChangeCases(TestDatabase database) {
        super(database);
    }

    @ParameterizedTest
    @EnumSource(IfPending.class)
    void theSameSeriesAgainKeepsItsPlaceAndItsPause(IfPending ifPending) {
        DelayId id = send(series(HOURLY.ifMissed(IfMissed.ALL))).id();
        engine.series().pause("s");
        jumpTo("12:30");

        Receipt again = send(series(HOURLY.ifMissed(IfMissed.ALL)).ifPending(ifPending));

        assertThat(again).isEqualTo(new Receipt(id, at("11:00"), Receipt.Outcome.KEPT));
        assertThat(stored().paused()).isTrue();
    }

    @Test
    void anotherRuleUnderTheNameIsRefusedByDefault() {
        send(series(HOURLY));

        assertThatThrownBy(() -> send(series(HALF_PAST)))
                .isInstanceOf(NameInUseException.class)
                .hasMessageContaining("another rule");
        assertThatThrownBy(() -> send(message("a", HOUR).name("s"))).isInstanceOf(NameInUseException.class);
    }

    @Test
    void aSeriesDoesNotTakeTheNameOfASingleMessageByDefault() {
        send(message("a", HOUR).name("s"));

        assertThatThrownBy(() -> send(series(HOURLY))).isInstanceOf(NameInUseException.class);
    }

    @Test
    void aSingleMessageAndASeriesReplaceEachOther() {
        send(message("single", MINUTE).name("s"));
        assertThat(send(series(HOURLY).ifPending(IfPending.REPLACE)).outcome()).isEqualTo(Receipt.Outcome.REPLACED);
        jumpTo("10:59");
        assertThat(send(message("last", HOUR).name("s").ifPending(IfPending.REPLACE))
                        .outcome())
                .isEqualTo(Receipt.Outcome.REPLACED);

        runTo("13:00");

        assertThat(sent()).containsExactly("last 11:59");
        assertNoRowsLeft();
    }

    @ParameterizedTest
    @ValueSource(strings = {"11:10", "11:59"})
    void aNewPayloadHoldsFromTheNextOccurrence(String time) {
        send(series(HOURLY));
        runTo("11:00");
        jumpTo(time);

        assertThat(send(series("b", HOURLY).ifPending(IfPending.REPLACE)).outcome())
                .isEqualTo(Receipt.Outcome.REPLACED);
        runTo("13:00");

        assertThat(sent()).containsExactly("a 11:00", "b 12:00", "b 13:00");
        assertThat(outbox.published).extracting(WithSeries::number).containsExactly(1L, 2L, 3L);
    }

    @Test
    void aNewRuleTakesBackTheOccurrenceThatIsStored() {
        send(series(HOURLY));
        jumpTo("10:59");

        send(series("b", HALF_PAST).ifPending(IfPending.REPLACE));
        runTo("12:30");

        assertThat(sent()).containsExactly("b 11:30", "b 12:30");
    }

    @Test
    void aNewRuleAtTheStartAfterDowntimeLosesNothingOfTheOld() {
        send(series(HOURLY));
        clock.set(at("11:10"));

        send(series("b", HALF_PAST).ifPending(IfPending.REPLACE));
        runTo("11:30");

        assertThat(sent()).containsExactly("a 11:00", "b 11:30");
    }

    @Test
    void aPausedSeriesOwesEachRuleItsOwnTimes() {
        send(series(HOURLY.ifMissed(IfMissed.ALL)));
        engine.series().pause("s");
        jumpTo("12:10");
        send(series(Repeat.every(Duration.ofMinutes(20), at("01:00")).ifMissed(IfMissed.ALL))
                .ifPending(IfPending.REPLACE));
        jumpTo("12:50");
        send(series(HALF_PAST.ifMissed(IfMissed.ALL)).ifPending(IfPending.REPLACE));
        jumpTo("13:40");

        engine.series().resume("s");
        engine.step();

        assertThat(sent()).containsExactly("a 11:00", "a 12:00", "a 12:20", "a 12:40", "a 13:30");
    }

    @Test
    void aNewRuleThatStartsNowSendsItsFirstTime() {
        send(series(HOURLY));
        jumpTo("10:30");

        send(series("b", Repeat.every(HOUR, clock.instant().minusSeconds(60))).ifPending(IfPending.REPLACE));
        engine.step();

        assertThat(sent()).containsExactly("b 10:29");
    }

    @Test
    void anOccurrenceThatIsDueKeepsItsPayload() {
        outbox.down.add(ORDERS);
        send(series(HOURLY.ifMissed(IfMissed.ALL)));
        runTo("11:15");

        send(series("b", HOURLY.ifMissed(IfMissed.ALL)).ifPending(IfPending.REPLACE));
        outbox.down.clear();
        runTo("12:00");

        assertThat(sent()).containsExactly("a 11:00", "b 12:00");
    }

    @Test
    void aPauseAfterANewRuleHoldsWhatTheOldOneMadeDue() {
        outbox.down.add(ORDERS);
        send(series(HOURLY.ifMissed(IfMissed.ALL)));
        runTo("11:15");
        send(series(HALF_PAST.ifMissed(IfMissed.ALL)).ifPending(IfPending.REPLACE));

        engine.series().pause("s");
        outbox.down.clear();
        runTo("11:45");
        assertThat(sent()).isEmpty();
        engine.series().resume("s");
        engine.step();

        assertThat(sent()).containsExactly("a 11:00", "a 11:30");
    }

    @Test
    void anOccurrenceThatWasMovedByItsIdTakesNoOtherTimeWithIt() {
        send(series(HOURLY.ifMissed(IfMissed.ALL)));
        jumpTo("10:59");
        DelayId stored = engine.inspection()
                .search(MessageQuery.ALL, null, 1)
                .messages()
                .get(0)
                .id();
        scheduler.reschedule(stored, Due.at(at("12:30")), null);

        engine.series().pause("s");
        engine.series().resume("s");
        runTo("12:30");

        assertThat(sent()).containsExactly("a 12:00", "a 12:30");
    }

    @Test
    void aNewRuleDoesNotRepeatATimeThatWasSkippedOrSent() {
        send(series(HOURLY));
        runTo("11:00");
        engine.series().skipNext("s");

        send(series("b", Repeat.every(HOUR, at("09:00"))).ifPending(IfPending.REPLACE));
        runTo("13:00");

        assertThat(sent()).containsExactly("a 11:00", "b 13:00");
    }

    @Test
    void aReplacementThatNeverFiresChangesNothing() {
        send(series(HOURLY));
        runTo("12:00");

        assertThatIllegalArgumentException()
                .isThrownBy(() -> send(series("b", HOURLY.times(2)).ifPending(IfPending.REPLACE)))
                .withMessageContaining("never fires");
        assertThat(stored().repeat()).isEqualTo(HOURLY);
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
