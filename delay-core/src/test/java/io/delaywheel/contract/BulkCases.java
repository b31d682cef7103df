package io.delaywheel.contract;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.delaywheel.BulkChange;
import io.delaywheel.BulkJob;
import io.delaywheel.BulkOperations;
import io.delaywheel.DelayId;
import io.delaywheel.Destination;
import io.delaywheel.Due;
import io.delaywheel.Ending;
import io.delaywheel.IfMissed;
import io.delaywheel.IfPending;
import io.delaywheel.Limits;
import io.delaywheel.MessageQuery;
import io.delaywheel.Operations;
import io.delaywheel.Operator;
import io.delaywheel.Receipt;
import io.delaywheel.StoredMessage;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.PublishResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An operator's changes to many messages. */
abstract class BulkCases extends WithSeries {

    BulkCases(TestDatabase database) {
        super(database);
    }

    private BulkJob run(BulkChange change) {
        return engine.bulk().run(engine.bulk().prepare(change).id(), progress -> {});
    }

    @Test
    void aRedirectKeepsIdsAndTheOrderOfKeysWhileTheNewTopicFlows() {
        outbox.down.add(ORDERS);
        int count = 2_300;
        List<Receipt> sent = sendAll(
                count,
                i -> message("" + i, Duration.ofMillis(10L * (count - i))).key("k" + i % 5));
        advance(MINUTE);

        BulkJob job = engine.bulk().prepare(new BulkChange.Redirect(ORDERS, OTHER));
        assertThat(job.selected()).isEqualTo(count);
        assertThat(outbox.published).isEmpty();
        List<Long> progress = new ArrayList<>();
        engine.bulk().run(job.id(), now -> {
            progress.add(now.changed());
            advance(SECOND);
        });

        assertThat(progress).hasSizeGreaterThan(2).isSorted().endsWith((long) count);
        assertThat(outbox.published).allMatch(one -> one.to().equals(OTHER));
        assertThat(outbox.published.stream().map(Delivery::id).collect(toSet()))
                .isEqualTo(sent.stream().map(Receipt::id).collect(toSet()));
        assertThat(outbox.published.stream()
                        .collect(Collectors.groupingBy(one -> one.metadata().key()))
                        .values())
                .allSatisfy(ofKey -> assertThat(ofKey).isSortedAccordingTo(Comparator.comparing(Delivery::due)));
        assertNoRowsLeft();
    }

    @Test
    void aRedirectTakesEveryLevelAndStateAndLeavesOtherTopics() {
        Destination renamed = Destination.of("renamed");
        outbox.answer = message ->
                Outbox.text(message).equals("parked") ? PublishResult.rejected("no") : PublishResult.unknown("lost");
        DelayId parked = send(message("parked", Duration.ZERO)).id();
        send(message("attempted", Duration.ZERO));
        engine.step();
        LEVELS.forEach(delay -> send(message("pending", delay).name(delay.toString())));
        send(message(OTHER, "other", HOUR));
        outbox.answer = message -> PublishResult.ACKNOWLEDGED;
        outbox.published.clear();

        assertThat(run(new BulkChange.Redirect(ORDERS, renamed)).changed()).isEqualTo(6);

        assertThat(operations.listParked(renamed, null, 5).messages())
                .extracting(StoredMessage::id, StoredMessage::parkReason)
                .containsExactly(tuple(parked, "no"));
        assertThat(engine.inspection()
                        .search(MessageQuery.ALL.withTo(ORDERS), null, 10)
                        .messages())
                .isEmpty();
        operations.retryParked(renamed, Operations.Overtaken.SKIP_KEYED);
        advance(LEVELS.get(3));
        advance(SECOND);
        assertThat(outbox.published.stream()
                        .filter(one -> !one.to().equals(renamed))
                        .map(Outbox::text))
                .containsExactly("other");
        assertThat(outbox.published).hasSize(7);
        assertNoRowsLeft();
    }

    @Test
    void aRedirectedSeriesSendsEachTimeOnceAndCanStillSkip() {
        operations.pause(ORDERS);
        send(series(HOURLY.ifMissed(IfMissed.ALL)));
        jumpTo("11:58");

        run(new BulkChange.Redirect(ORDERS, OTHER));
        engine.step();
        engine.series().skipNext("s");
        runTo("13:00");

        assertThat(sent()).containsExactly("a 11:00", "a 13:00");
        assertThat(outbox.published).allMatch(one -> one.to().equals(OTHER));
    }

    @Test
    void aCancelTakesWhatWasCountedAndStillMatchesAndNamesItsOperator() {
        use(stepped(pool, settings().historyRetention(HOUR)));
        sendAll(5, i -> message("m" + i, HOUR).tag("t").name("n" + i));
        send(series(HOURLY).tag("t"));
        BulkJob job =
                Operator.act("ann", () -> engine.bulk().prepare(new BulkChange.Cancel(MessageQuery.ALL.withTag("t"))));
        scheduler.cancel("n0");
        scheduler.reschedule("n1", Due.after(MINUTE), null);
        send(message("later", HOUR).tag("t"));

        BulkJob done = engine.bulk().run(job.id(), progress -> {});

        assertThat(done).isEqualTo(new BulkJob(job.id(), job.change(), "ann", true, 6, at("11:00"), 4, 2));
        assertThat(scheduler.history(MessageQuery.ALL.withName("n4"), null, 1))
                .extracting(Ending::operator)
                .containsExactly("ann");
        assertThat(heard.cancelled).hasValue(5);
        advance(HOUR);
        assertThat(outbox.texts()).containsExactlyInAnyOrder("m1", "later");
    }

    @Test
    void aShiftMovesEachMessageOnceThoughItLandsInTheSameSearchAndAnotherInstanceGoesOn() {
        List<Receipt> sent = sendAll(2_100, i -> message("m", HOUR.plusSeconds(i)));
        BulkJob job = engine.bulk().prepare(new BulkChange.Shift(MessageQuery.ALL.withTo(ORDERS), MINUTE));
        engine.bulk().change(job.id());

        BulkOperations other = stepped(pool, settings()).bulk();
        assertThat(other.unfinished())
                .extracting(BulkJob::id, BulkJob::change)
                .containsExactly(tuple(job.id(), job.change()));
        other.run(job.id(), progress -> {});
        assertThat(engine.bulk().change(job.id()).changed()).isEqualTo(2_100);

        assertThat(other.unfinished()).isEmpty();
        advance(HOUR.multipliedBy(2));
        assertThat(outbox.published.stream().collect(Collectors.toMap(Delivery::id, Delivery::due)))
                .isEqualTo(sent.stream()
                        .collect(Collectors.toMap(Receipt::id, one -> one.due().plus(MINUTE))));
        assertNoRowsLeft();
    }

    @Test
    void aShiftIntoThePastIsNotLateAndOneBeyondTheLimitIsSkipped() {
        send(message("a", HOUR));
        assertThat(run(new BulkChange.Shift(MessageQuery.ALL, Limits.MAX_DELAY)).skipped())
                .isOne();

        run(new BulkChange.Shift(MessageQuery.ALL, Duration.ofDays(-9)));
        advance(SECOND);

        assertThat(heard.lateness).containsExactly(SECOND);
    }

    @Test
    void aShiftLeavesOccurrencesAndWhatItWouldExpire() {
        send(message("expiring", HOUR).name("e").expires(MINUTE));
        send(series(HOURLY));
        runTo("10:58");

        assertThat(run(new BulkChange.Shift(MessageQuery.ALL, HOUR.negated())))
                .extracting(BulkJob::selected, BulkJob::skipped)
                .containsExactly(1L, 1L);

        runTo("11:00");
        assertThat(sent()).containsExactly("a 11:00");
        assertThat(scheduler.find("e")).isPresent();
    }

    @Test
    void aCancelLeavesASeriesThatHasAnotherTagByNow() {
        send(series(HOURLY).tag("t"));
        BulkJob job = engine.bulk().prepare(new BulkChange.Cancel(MessageQuery.ALL.withTag("t")));
        send(series(HOURLY).tag("u").ifPending(IfPending.REPLACE));

        engine.bulk().run(job.id(), progress -> {});

        assertThat(scheduler.find("s")).isPresent();
    }

    @Test
    void aSearchFindsEveryRedirectedMessageBesideItsOldPointer() {
        send(message("first", HOUR).key("k"));
        sendAll(500, i -> message("m", HOUR.plusSeconds(i + 1L)).key("k"));
        run(new BulkChange.Redirect(ORDERS, OTHER));
        send(message(OTHER, "unpaired", HOUR.minusSeconds(1)).key("k"));

        assertThat(engine.bulk()
                        .prepare(new BulkChange.Cancel(MessageQuery.ALL.withTo(OTHER)))
                        .selected())
                .isEqualTo(502);
        assertThat(engine.bulk()
                        .prepare(new BulkChange.Cancel(MessageQuery.ALL))
                        .selected())
                .isEqualTo(502);
    }

    @Test
    void aDiscardTakesTheParkedMessagesOfOneDestinationThatAreStillParked() {
        outbox.answer = message -> PublishResult.rejected("no");
        DelayId retried =
                sendAll(3, i -> message("parked", Duration.ZERO)).get(0).id();
        send(message(OTHER, "other", Duration.ZERO));
        send(message("pending", HOUR));
        engine.step();
        BulkJob job = engine.bulk().prepare(new BulkChange.Discard(ORDERS));
        operations.retryParked(retried, Operations.Overtaken.SKIP_KEYED);

        assertThat(engine.bulk().run(job.id(), progress -> {}))
                .extracting(BulkJob::changed, BulkJob::skipped)
                .containsExactly(2L, 1L);
        assertThat(count("delay_message")).isEqualTo(3);
    }

    @Test
    @Tag("ci")
    void aJobStopsBeforeALockedMessageAndGoesOnLater() {
        sendAll(3, i -> message("m" + i, HOUR.plusSeconds(i)).name("n" + i));
        String job =
                engine.bulk().prepare(new BulkChange.Redirect(ORDERS, OTHER)).id();

        try (OpenTransaction open = new OpenTransaction(pool)) {
            open.call(() -> scheduler.reschedule("n1", Due.after(HOUR), null));
            assertThat(engine.bulk().change(job).changed()).isOne();
            assertThatIllegalStateException()
                    .isThrownBy(() -> engine.bulk().change(job))
                    .withMessageContaining("open transaction");
        }

        assertThat(engine.bulk().run(job, progress -> {}).changed()).isEqualTo(3);
    }

    @Test
    void aJobThatIsNotCountedChangesNothingAndADroppedOrForgottenOneIsDeleted() {
        send(message("a", LEVELS.get(3)));
        BulkJob dropped = engine.bulk().start(new BulkChange.Redirect(ORDERS, OTHER));
        engine.bulk().prepare(new BulkChange.Cancel(MessageQuery.ALL));

        assertThatIllegalStateException()
                .isThrownBy(() -> engine.bulk().change(dropped.id()))
                .withMessageContaining("Count");
        engine.bulk().drop(dropped.id());
        assertThatThrownBy(() -> engine.bulk().count(dropped.id()))
                .isInstanceOf(java.util.NoSuchElementException.class);
        advance(MINUTE);
        assertThat(count("delay_bulk")).isOne();
        advance(Duration.ofDays(8));
        assertThat(count("delay_bulk") + count("delay_bulk_part")).isZero();
        assertThat(count("delay_message")).isOne();
    }
}
