package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;

import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.IfMissed;
import io.delaywheel.Limits;
import io.delaywheel.MessageQuery;
import io.delaywheel.Page;
import io.delaywheel.Receipt;
import io.delaywheel.Repeat;
import io.delaywheel.StoredMessage;
import io.delaywheel.StoredSeries;
import io.delaywheel.engine.Engine;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.PublishResult;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a series sends, on time and after it has missed some. */
abstract class SeriesCases extends WithSeries {

    SeriesCases(TestDatabase database) {
        super(database);
    }

    @Test
    void anOccurrenceLeavesAtItsTimeAndNotBefore() {
        assertThat(send(series(HOURLY)).due()).isEqualTo(at("11:00"));
        advance(Duration.between(clock.instant(), at("11:00")).minus(MILLI));
        assertThat(sent()).isEmpty();

        advance(MILLI);

        assertThat(sent()).containsExactly("a 11:00");
    }

    @Test
    void eachOccurrenceHasAnIdItsTimeAndItsNumber() {
        DelayId series = send(series(HOURLY)).id();

        runTo("13:00");

        assertThat(outbox.published)
                .extracting(WithSeries::nominal, WithSeries::number)
                .containsExactly(tuple(at("11:00"), 1L), tuple(at("12:00"), 2L), tuple(at("13:00"), 3L));
        assertThat(outbox.published)
                .extracting(Delivery::id)
                .doesNotHaveDuplicates()
                .doesNotContain(series);
    }

    @Test
    void anOccurrenceIsWhole() {
        send(series(HOURLY).key("k").tag("t").property("colour", "grün").property(Repeat.NUMBER_PROPERTY, "copied"));

        runTo("11:00");

        assertThat(outbox.published)
                .extracting(
                        Delivery::name,
                        Delivery::tag,
                        one -> one.metadata().key(),
                        one -> one.metadata().properties().get("colour"),
                        WithSeries::number)
                .containsExactly(tuple("s", "t", "k", "grün", 1L));
    }

    @Test
    void theLongestNameWorks() {
        String name = "€".repeat(Limits.MAX_LABEL_LENGTH);
        send(series(HOURLY).name(name));
        runTo("11:00");

        assertThat(scheduler.cancel(name)).isEqualTo(CancelOutcome.CANCELLED);
        assertThat(sent()).hasSize(1);
    }

    @Test
    void aSeriesThatHasEndedLeavesNothingBehind() {
        send(series(HOURLY.times(2)));

        runTo("12:00");
        assertThat(scheduler.find("s")).isEmpty();
        runTo("14:00");

        assertThat(sent()).containsExactly("a 11:00", "a 12:00");
        assertNoRowsLeft();
    }

    @Test
    void theNameOfASeriesThatHasJustEndedIsFree() {
        send(series(HOURLY.times(1)));
        runTo("11:00");

        assertThat(send(series("b", HOURLY)).outcome()).isEqualTo(Receipt.Outcome.CREATED);
    }

    @Test
    void aFirstTimeAMomentAgoIsSent() {
        send(series(Repeat.every(HOUR, clock.instant().minusSeconds(20))));

        engine.step();

        assertThat(sent()).containsExactly("a 10:15");
    }

    @Test
    void timesLongBeforeTheSendAreNotMissedOnes() {
        send(series(Repeat.every(HOUR, at("01:30")).ifMissed(IfMissed.ALL)));

        runTo("10:30");

        assertThat(outbox.published).extracting(WithSeries::number).containsExactly(10L);
    }

    @Test
    void aRuleWithNoTimeLeftIsRefusedBeforeAnythingIsStored() {
        List<DelayedMessage> messages = List.of(
                message("x", HOUR).build(), series(HOURLY.until(at("10:59"))).build());

        assertThatIllegalArgumentException()
                .isThrownBy(() -> scheduler.scheduleAll(messages))
                .withMessageContaining("never fires");
        assertNoRowsLeft();
    }

    @Test
    void aRollbackLeavesNoSeries() {
        rolledBack(() -> send(series(Repeat.every(HOUR, clock.instant()))));

        assertNoRowsLeft();
    }

    /** The first occurrence is stored at 10:59, and none at 10:30. */
    @ParameterizedTest
    @CsvSource({
        "LATEST, 10:30, 1",
        "LATEST, 10:59, 1",
        "ALL, 10:30, 4",
        "ALL, 10:59, 4",
        "SKIP, 10:30, 0",
        "SKIP, 10:59, 0"
    })
    void afterDowntimeItSendsWhatItsRuleSays(IfMissed ifMissed, String down, int count) {
        send(series(HOURLY.ifMissed(ifMissed)));
        jumpTo(down);

        jumpTo("14:20");

        assertCaughtUpWith(count);
    }

    @ParameterizedTest
    @CsvSource({"LATEST, 1", "ALL, 4", "SKIP, 0"})
    void afterItsPauseItSendsWhatItsRuleSays(IfMissed ifMissed, int count) {
        send(series(HOURLY.ifMissed(ifMissed)));
        jumpTo("10:59");
        engine.series().pause("s");
        runTo("14:15");
        assertThat(sent()).isEmpty();

        engine.series().resume("s");
        engine.step();

        assertCaughtUpWith(count);
    }

    @ParameterizedTest
    @CsvSource({"LATEST, 1", "ALL, 4", "SKIP, 0"})
    void afterItsDestinationsPauseItSendsWhatItsRuleSays(IfMissed ifMissed, int count) {
        send(series(HOURLY.ifMissed(ifMissed)));
        operations.pause(ORDERS);
        runTo("14:15");

        operations.resume(ORDERS);
        engine.step();

        assertCaughtUpWith(count);
    }

    private void assertCaughtUpWith(int count) {
        assertThat(sent())
                .isEqualTo(List.of("a 11:00", "a 12:00", "a 13:00", "a 14:00").subList(4 - count, 4));
        runTo("15:00");
        assertThat(outbox.published)
                .hasSize(count + 1)
                .last()
                .extracting(WithSeries::number)
                .isEqualTo(5L);
    }

    @Test
    void anExpiryIsTheToleranceOfSkip() {
        send(series(HOURLY.ifMissed(IfMissed.SKIP)).expires(Duration.ofMinutes(30)));

        jumpTo("12:20");

        assertThat(sent()).containsExactly("a 12:00");
    }

    @Test
    void allMissedTimesComeInOrderWithoutAKey() {
        send(series(Repeat.every(SECOND, at("10:16")).ifMissed(IfMissed.ALL)));

        jumpTo("10:20");

        assertThat(outbox.published)
                .extracting(WithSeries::number)
                .isEqualTo(LongStream.rangeClosed(1, 241).boxed().toList());
    }

    @ParameterizedTest
    @CsvSource({"LATEST, 2", "ALL, 17", "SKIP, 2"})
    void aDeadDestinationCollectsFewOccurrences(IfMissed ifMissed, int rows) {
        outbox.down.add(ORDERS);
        send(series(Repeat.cron("0 */15 * * * *", ZoneOffset.UTC).ifMissed(ifMissed)));

        runTo("18:00");

        assertThat(count("delay_message")).isEqualTo(rows);
    }

    @Test
    void aTopicThatRefusesEveryOccurrenceCollectsFewAndShowsAsBehind() {
        outbox.answer = message -> PublishResult.rejected("no");
        send(series(Repeat.cron("0 */15 * * * *", ZoneOffset.UTC)));

        runTo("18:00");

        assertThat(count("delay_parked")).isEqualTo(16);
        assertThat(engine.series().listBehind(10))
                .extracting(one -> one.series().behind())
                .containsExactly(true);
        assertThat(engine.inspection().status().series().oldestOwed()).isEqualTo(at("14:30"));
    }

    @Test
    void findAndListShowASeriesOnceWithItsNextTimes() {
        DelayId id = send(series(HOURLY.times(3)).tag("t")).id();
        jumpTo("10:59");

        StoredMessage found = scheduler.find("s").orElseThrow();

        assertThat(found)
                .extracting(StoredMessage::id, StoredMessage::due, StoredMessage::state, StoredMessage::series)
                .containsExactly(
                        id,
                        at("11:00"),
                        StoredMessage.State.PENDING,
                        new StoredSeries(
                                HOURLY.times(3),
                                Duration.ZERO,
                                false,
                                List.of(at("11:00"), at("12:00"), at("13:00")),
                                false));
        assertThat(List.of(
                        scheduler.listTag("t", null, 10),
                        engine.series().list(null, 10),
                        engine.inspection().search(MessageQuery.ALL.withName("s"), null, 10)))
                .containsOnly(new Page(List.of(found), null));
    }

    @Test
    void manySeriesAreSentAtOnceAndAgain() {
        IntFunction<DelayedMessage.Builder> one = i -> series(HOURLY).name("s" + i % 1_100);
        assertThat(sendAll(1_110, one))
                .filteredOn(receipt -> receipt.outcome() == Receipt.Outcome.KEPT)
                .hasSize(10);
        assertThat(sendAll(20, one)).extracting(Receipt::outcome).containsOnly(Receipt.Outcome.KEPT);

        runTo("11:00");

        assertThat(outbox.published).extracting(Delivery::name).hasSize(1_100).doesNotHaveDuplicates();
    }

    @Test
    @Tag("ci")
    void runningInstancesKeepASeriesOfSecondsWhole() {
        Engine first = live(pool, settings());
        live(pool, settings());

        first.scheduler()
                .schedule(series(Repeat.every(SECOND, Instant.now()).times(7).ifMissed(IfMissed.ALL))
                        .build());

        soon().until(() -> count("delay_message") == 0);
        assertThat(outbox.published).extracting(WithSeries::number).containsExactly(1L, 2L, 3L, 4L, 5L, 6L, 7L);
    }
}
