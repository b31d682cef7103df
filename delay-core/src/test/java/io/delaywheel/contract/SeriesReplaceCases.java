package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.delaywheel.DelayId;
import io.delaywheel.Due;
import io.delaywheel.IfMissed;
import io.delaywheel.IfPending;
import io.delaywheel.MessageQuery;
import io.delaywheel.NameInUseException;
import io.delaywheel.Receipt;
import io.delaywheel.Repeat;
import java.time.Duration;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sending a series again, the same or another. From 10:59 on, the occurrence for 11:00 is stored. */
abstract class SeriesReplaceCases extends WithSeries {

    private static final Repeat HALF_PAST = Repeat.cron("0 30 * * * *", ZoneOffset.UTC);

    SeriesReplaceCases(TestDatabase database) {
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
}
