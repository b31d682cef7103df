package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.delaywheel.DelayId;
import io.delaywheel.Destination;
import io.delaywheel.Ending;
import io.delaywheel.Fate;
import io.delaywheel.History;
import io.delaywheel.HistoryOffException;
import io.delaywheel.IfPending;
import io.delaywheel.Limits;
import io.delaywheel.MessageQuery;
import io.delaywheel.Operator;
import io.delaywheel.Receipt;
import io.delaywheel.Scheduler;
import io.delaywheel.spi.Adoption;
import io.delaywheel.spi.PublishResult;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the wheel remembers of messages that have ended. */
abstract class HistoryCases extends WithSeries {

    private static final Duration WEEK = Duration.ofDays(7);

    HistoryCases(TestDatabase database) {
        super(database);
    }

    private void keep(Duration retention, Destination... only) {
        engine.close();
        use(stepped(pool, settings().historyRetention(retention).historyDestinations(Set.of(only))));
    }

    private History named(String name) {
        return scheduler.history(MessageQuery.ALL.withName(name), null, 100);
    }

    private History tagged(String tag) {
        return engine.inspection().history(MessageQuery.ALL.withTag(tag), null, 100);
    }

    @Test
    void itIsOffUntilItIsSetAndSaysSo() {
        send(message("a", Duration.ZERO).name("a"));
        engine.step();

        assertThatThrownBy(() -> named("a"))
                .isInstanceOf(HistoryOffException.class)
                .hasMessageContaining("delay.history.retention");
        assertThat(count("delay_ending")).isZero();
    }

    @Test
    void aDeliveryIsFoundWholeByIdNameAndTag() {
        keep(WEEK);
        outbox.answer = message -> PublishResult.acknowledged("7:3:-1");
        Receipt sent =
                send(message("a", SECOND).name("timeout:ü").tag("customer").key("k\0ey"));
        advance(Duration.ofSeconds(3));

        Ending expected = new Ending(
                sent.id(),
                "timeout:ü",
                "customer",
                ORDERS,
                "k\0ey",
                sent.due(),
                Fate.DELIVERED,
                clock.instant(),
                false,
                "7:3:-1",
                null);
        assertThat(named("timeout:ü")).containsExactly(expected);
        assertThat(tagged("customer")).containsExactly(expected);
        assertThat(scheduler.history(MessageQuery.ALL.withId(sent.id()), null, 1))
                .containsExactly(expected);
        assertThat(named("timeout:u")).isEmpty();
        assertThat(scheduler.history(MessageQuery.ALL.withName("timeout:ü").withTo(OTHER), null, 1))
                .isEmpty();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> scheduler.history(MessageQuery.ALL.withTo(ORDERS), null, 1))
                .withMessageContaining("id, name or tag");
    }

    @Test
    void eachFateIsRecordedNewestFirstWithItsOperator() {
        keep(WEEK);
        send(message("replaced", HOUR).name("n"));
        send(message("cancelled", HOUR).name("n").ifPending(IfPending.REPLACE));
        Operator.act("ann", () -> scheduler.cancel("n"));
        send(message("expired", SECOND).name("n").expires(SECOND));
        advance(MINUTE);
        outbox.answer = message -> PublishResult.rejected("no");
        DelayId parked = send(message("discarded", Duration.ZERO).name("n")).id();
        engine.step();
        assertThat(named("n")).hasSize(3);
        Operator.act("bob", () -> operations.discardParked(parked));

        assertThat(named("n"))
                .extracting(Ending::fate, Ending::operator, Ending::attempted)
                .containsExactly(
                        tuple(Fate.DISCARDED, "bob", true),
                        tuple(Fate.EXPIRED, null, false),
                        tuple(Fate.CANCELLED, "ann", false),
                        tuple(Fate.REPLACED, null, false));
        assertThat(Operator.current()).isEmpty();
    }

    @Test
    void anEndingCommitsWithTheCallThatEndsTheMessage() {
        keep(WEEK);
        send(message("a", HOUR).name("a"));

        rolledBack(() -> {
            scheduler.cancel("a");
            assertThat(named("a")).hasSize(1);
        });

        assertThat(named("a")).isEmpty();
        assertThat(scheduler.find("a")).isPresent();
    }

    @Test
    void aLargeBatchAndABulkReplacementAreRecordedAndPaged() {
        keep(WEEK);
        List<Receipt> first =
                sendAll(150, i -> message("old", SECOND).name("n" + i).tag("t"));
        List<Receipt> second =
                sendAll(150, i -> message("new", SECOND).name("n" + i).tag("t").ifPending(IfPending.REPLACE));
        advance(SECOND);

        List<Ending> all = new ArrayList<>();
        String cursor = null;
        do {
            History page = scheduler.history(MessageQuery.ALL.withTag("t"), cursor, 70);
            all.addAll(page);
            cursor = page.next();
        } while (cursor != null);

        Collections.reverse(all);
        assertThat(all)
                .extracting(Ending::id)
                .isEqualTo(Stream.concat(first.stream(), second.stream())
                        .map(Receipt::id)
                        .toList());
        assertThat(all.subList(150, 300)).allMatch(one -> one.fate() == Fate.DELIVERED);
    }

    @Test
    void anAdoptedMessageIsFoundByTheIdThatItsProducerGot() {
        keep(WEEK);
        DelayId id = DelayId.of("12:34:-1");
        engine.adopter()
                .adopt(
                        "source",
                        List.of(new Adoption(
                                id,
                                new Adoption.Position(12, 34),
                                message("a", SECOND).build())));
        advance(SECOND);

        assertThat(scheduler.history(MessageQuery.ALL.withId(id), null, 5))
                .extracting(Ending::id)
                .containsExactly(id);
    }

    @Test
    void anInstanceWithoutTheSettingRecordsFromTheTimeThatTheAnswerStates() {
        Scheduler earlier = stepped(pool, settings()).scheduler();
        keep(WEEK);
        clock.set(named("a").completeSince().orElseThrow());

        earlier.schedule(message("a", HOUR).name("a").build());
        earlier.cancel("a");

        assertThat(named("a")).hasSize(1);
    }

    @Test
    void itCanBeLimitedAndIsCompleteOnlyFromItsLastWidening() {
        keep(WEEK, OTHER);
        Instant start = named("a").completeSince().orElseThrow();
        send(message("a", SECOND).name("a"));
        send(message(OTHER, "b", SECOND).name("b"));
        advance(HOUR);
        assertThat(named("a")).isEmpty();
        assertThat(named("b")).hasSize(1);
        assertThat(named("a").destinations()).containsExactly(OTHER);

        keep(WEEK.multipliedBy(2), OTHER);
        assertThat(named("a").completeSince()).contains(start);
        keep(WEEK);
        assertThat(named("a").completeSince().orElseThrow()).isAfterOrEqualTo(clock.instant());
        assertThat(named("b")).hasSize(1);
    }

    @Test
    void oldEndingsArePrunedAndTurningItOffDeletesAll() {
        keep(HOUR);
        sendAll(2_100, i -> message("old", Duration.ZERO).tag("t"));
        engine.step();
        advance(MINUTE.multipliedBy(40));
        send(message("young", Duration.ZERO).tag("t"));
        engine.step();

        clock.advance(MINUTE.multipliedBy(40));
        assertThat(tagged("t")).hasSize(1);
        engine.step();
        assertThat(count("delay_ending")).isOne();
        Instant prunedUpTo = clock.instant().minus(HOUR);
        keep(WEEK);
        assertThat(tagged("t").completeSince()).contains(prunedUpTo);

        keep(Duration.ZERO);
        advance(SECOND);
        assertThat(count("delay_ending")).isZero();
        assertThatThrownBy(() -> tagged("t")).isInstanceOf(HistoryOffException.class);
    }

    @Test
    void cancellingATagErasesItsHistoryAndLeavesNoneOfItsOwn() {
        keep(WEEK);
        sendAll(1_100, i -> message("gone", Duration.ZERO).tag("t"));
        send(message("other", Duration.ZERO).tag("u"));
        engine.step();
        send(message("pending", HOUR).tag("t").name("pending"));
        send(series(HOURLY).tag("t"));

        scheduler.cancelTag("t");

        assertThat(count("delay_ending")).isOne();
        assertThat(tagged("u")).hasSize(1);
    }

    @Test
    void anOpenErasureHoldsUpNeitherDeliveryNorPruning() {
        keep(HOUR);
        send(message("a", Duration.ZERO).tag("m"));
        send(message("b", Duration.ZERO).tag("z"));
        engine.step();

        try (OpenTransaction open = new OpenTransaction(pool)) {
            open.call(() -> scheduler.cancelTag("m"));
            Stream.of(null, "l", "m2").forEach(tag -> send(message("c", SECOND).tag(tag)));
            advance(HOUR.multipliedBy(2));

            assertThat(count("delay_message")).isZero();
            assertThat(count("delay_ending")).isEqualTo(4);
        }
    }

    @Test
    void anErasureTakesWhatWasDeliveredSinceItsSnapshot() {
        keep(WEEK);
        send(message("a", SECOND).tag("t"));

        try (OpenTransaction open = new OpenTransaction(pool)) {
            open.call(() -> count("delay_message"));
            advance(SECOND);
            if (open.answerOrRetry(() -> scheduler.cancelTag("t")).equals(OpenTransaction.RETRY)) {
                scheduler.cancelTag("t");
            } else {
                open.commit();
            }
        }

        assertThat(count("delay_ending")).isZero();
    }

    @Test
    void aSeriesShowsWhatWasSentSkippedAndCancelledButNotWhatItStoredAhead() {
        keep(WEEK);
        String name = "s".repeat(Limits.MAX_LABEL_LENGTH);
        DelayId id = send(series(HOURLY).name(name)).id();
        jumpTo("11:00");
        jumpTo("11:58");
        engine.series().pause(name);
        engine.series().resume(name);
        Operator.act("ann", () -> engine.series().skipNext(name));
        jumpTo("12:58");
        scheduler.cancel(name);

        assertThat(named(name))
                .extracting(Ending::fate, Ending::due, Ending::operator)
                .containsExactly(
                        tuple(Fate.CANCELLED, at("13:00"), null),
                        tuple(Fate.CANCELLED, at("12:00"), "ann"),
                        tuple(Fate.DELIVERED, at("11:00"), null));
        assertThat(named(name).get(0).id()).isEqualTo(id);
    }

    @Test
    void anOccurrenceThatAPausedDestinationMissesHasExpired() {
        keep(WEEK);
        operations.pause(ORDERS);
        send(series(HOURLY));
        runTo("12:15");

        assertThat(named("s")).extracting(Ending::fate, Ending::due).containsExactly(tuple(Fate.EXPIRED, at("11:00")));
    }
}
