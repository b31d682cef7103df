package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.Due;
import io.delaywheel.Payload;
import io.delaywheel.engine.Engine;
import io.delaywheel.internal.ledger.Heads;
import io.delaywheel.internal.ledger.Lane;
import io.delaywheel.internal.ledger.Ledger;
import io.delaywheel.internal.tables.Catalog;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.spi.Delivery;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.DataAccessException;

/** The cost of delivery follows what is due, and no destination takes the time or memory of the others. */
abstract class ManyDestinationsCases extends Cases {

    private static final int KB = 1024;

    ManyDestinationsCases(TestDatabase database) {
        super(database);
    }

    @Test
    void manyDestinationsShareAFewTransactions() {
        sendAll(600, i -> message(tenant(i % 300), "m" + i, SECOND));
        Tap tap = new Tap(pool);
        use(stepped(tap, settings()));
        engine.step();
        AtomicInteger transactions = new AtomicInteger();
        tap.afterCommit = statements -> transactions.incrementAndGet();

        advance(SECOND);

        assertThat(outbox.texts()).hasSize(600).doesNotHaveDuplicates();
        assertThat(transactions).hasValueLessThan(15);
        assertNoRowsLeft();
    }

    @Test
    void destinationsThatAreDeadPausedOrNotDueAreNotLookedAt() {
        IntStream.range(0, 150).forEach(i -> outbox.down.add(tenant(i)));
        operations.pause(OTHER);
        sendAll(300, i -> message(tenant(i), "waits", i < 150 ? Duration.ZERO : Duration.ofSeconds(50)));
        send(message(OTHER, "paused", Duration.ZERO));
        engine.step();
        assertThat(heard.outages).hasSize(150).containsOnly("down");
        Set<Destination> lookedAt = new HashSet<>();
        outbox.beforeLook = lookedAt::add;

        send(message("live", Duration.ofMillis(10)));
        advance(Duration.ofMillis(10));

        assertThat(outbox.texts()).containsExactly("live");
        assertThat(lookedAt).containsExactly(ORDERS);
    }

    @Test
    void deadDestinationsAreRetriedAtAPaceAndComeBackAtOnce() {
        IntStream.range(0, 300).forEach(i -> outbox.down.add(tenant(i)));
        sendAll(300, i -> message(tenant(i), "m", Duration.ZERO));
        engine.step();
        outbox.connects.set(0);

        advance(SECOND);
        assertThat(outbox.connects).as("the tries that were saved up").hasValueBetween(90, 100);
        outbox.connects.set(0);
        advance(SECOND);
        assertThat(outbox.connects).hasValueBetween(16, 30);

        outbox.down.clear();
        advance(Duration.ofSeconds(5));

        assertThat(outbox.published).hasSize(300);
        assertThat(heard.outages).filteredOn("up"::equals).hasSize(300);
    }

    @ParameterizedTest
    @ValueSource(strings = {"cancel", "move", "pause"})
    void anOutageEndsWhenNothingIsLeftToTry(String how) {
        outbox.down.add(ORDERS);
        DelayId id = send(message("m", Duration.ZERO)).id();
        engine.step();

        switch (how) {
            case "cancel" -> scheduler.cancel(id);
            case "move" -> scheduler.reschedule(id, Due.after(Duration.ofDays(1)), null);
            default -> operations.pause(ORDERS);
        }
        advance(Duration.ofSeconds(5));

        assertThat(heard.outages).containsExactly("down", "up");
    }

    @Test
    void theMemoryLimitHoldsOverAllDestinationsAndStarvesNone() {
        use(stepped(pool, settings().maxInFlightBytes(1024 * KB)));
        sendAll(12, i -> large(tenant(i), 300 * KB));
        send(large(OTHER, 1500 * KB));
        List<Integer> underWay = new ArrayList<>();

        for (int round = 0; count("delay_message") > 0 && round < 13; round++) {
            CompletableFuture<Void> before = outbox.answered;
            outbox.answered = new CompletableFuture<>();
            outbox.published.clear();
            before.complete(null);
            engine.step();
            underWay.add(outbox.published.stream()
                    .mapToInt(message -> message.payload().bytes().length)
                    .sum());

            if (!outbox.published.isEmpty()) {
                send(message("small", Duration.ZERO));
                engine.step();
                assertThat(outbox.texts()).endsWith("small");
            }
        }

        assertThat(underWay)
                .filteredOn(bytes -> bytes > 1024 * KB)
                .as("the one that is larger goes alone")
                .containsExactly(1500 * KB);
        assertThat(underWay.stream().mapToInt(bytes -> bytes).sum()).isEqualTo((12 * 300 + 1500) * KB);
        assertNoRowsLeft();
    }

    @Test
    void aDestinationThatLosesItsConnectionWhileItWaitsForMemoryStaysCancellable() {
        use(stepped(pool, settings().maxInFlightBytes(1024 * KB)));
        outbox.answered = new CompletableFuture<>();
        send(large(ORDERS, 700 * KB));
        engine.step();
        DelayId waiting = send(large(OTHER, 700 * KB)).id();
        engine.step();

        outbox.down.add(OTHER);
        outbox.answered.complete(null);
        engine.step();

        assertThat(scheduler.cancel(waiting)).isEqualTo(CancelOutcome.CANCELLED);
    }

    @Test
    void aCrowdOfDestinationsThatHangLeavesRoomForALiveOne() {
        use(stepped(pool, settings().maxInFlightBytes(1024 * KB)));
        outbox.answered = new CompletableFuture<>();
        send(large(OTHER, 800 * KB));
        engine.step();
        sendAll(20 * 20, i -> large(tenant(i % 20), KB));
        engine.step();

        send(large(ORDERS, 4 * KB));
        engine.step();

        assertThat(outbox.published).last().extracting(Delivery::to).isEqualTo(ORDERS);
    }

    @Test
    void aFaultOfAllDestinationsIsAnOutageOfTheDatabase() {
        sendAll(100, i -> message(tenant(i), "m" + i, Duration.ZERO));
        jdbc.execute("ALTER TABLE delay_message ADD CONSTRAINT refuses CHECK (state = 0)");
        try {
            assertThatThrownBy(engine::step).isInstanceOf(DataAccessException.class);
        } finally {
            jdbc.execute("ALTER TABLE delay_message DROP CONSTRAINT refuses");
        }

        engine.step();
        assertThat(outbox.published).hasSize(100);
        assertThat(heard.outages).isEmpty();
    }

    @Test
    void aClaimThatTheDatabaseRefusesHoldsUpOnlyItsOwnDestination() {
        sendAll(20, i -> message(tenant(i), "m" + i, Duration.ZERO));
        jdbc.execute("ALTER TABLE delay_message ADD CONSTRAINT refuses CHECK (state = 0 OR destination <> "
                + Catalog.idOf(tenant(7)) + ")");
        try {
            engine.step();
            assertThat(outbox.texts()).hasSize(19).doesNotContain("m7");
            assertThat(heard.outages).containsExactly("down");
            assertThat(heard.reasons).singleElement().asString().containsIgnoringCase("refuses");

            send(message("later", SECOND));
            advance(SECOND);
            assertThat(outbox.texts()).hasSize(20).endsWith("later");
        } finally {
            jdbc.execute("ALTER TABLE delay_message DROP CONSTRAINT refuses");
        }

        advance(Duration.ofSeconds(2));
        assertThat(outbox.texts()).hasSize(21).endsWith("m7");
        assertThat(heard.outages).containsExactly("down", "up");
    }

    @Test
    void aSettlementThatTheDatabaseRefusesHoldsUpOnlyItsOwnDestinationAndCausesNoRepeat() {
        sendAll(20, i -> message(tenant(i), "m" + i, Duration.ZERO));
        jdbc.execute(
                "CREATE TABLE pinned AS SELECT id FROM delay_message WHERE destination = " + Catalog.idOf(tenant(7)));
        try {
            jdbc.execute("ALTER TABLE pinned ADD FOREIGN KEY (id) REFERENCES delay_message (id)");
            engine.step();
            send(message("later", SECOND));
            advance(SECOND);

            assertThat(count("delay_message")).isOne();
            assertThat(heard.outages).containsExactly("down");
        } finally {
            jdbc.execute("DROP TABLE pinned");
        }

        advance(Duration.ofSeconds(2));
        assertThat(outbox.texts()).hasSize(21).doesNotHaveDuplicates();
        assertThat(heard.outages).containsExactly("down", "up");
        assertNoRowsLeft();
    }

    @Test
    void aMessageWhoseDestinationRowIsGoneLeavesOnceTheRowIsBack() {
        send(message(OTHER, "orphan", Duration.ZERO));
        send(message("other", Duration.ZERO));
        jdbc.update("DELETE FROM delay_destination WHERE id = ?", Catalog.idOf(OTHER));
        engine.step();
        assertThat(outbox.texts()).containsExactly("other");

        jdbc.update("INSERT INTO delay_destination VALUES (?, 1, ?)", Catalog.idOf(OTHER), OTHER.topic());
        engine.step();
        assertThat(outbox.texts()).containsExactly("other", "orphan");
    }

    @Test
    void anOutageEndsWhenItsPausedMessagesGoAndWhenTheInstanceStops() {
        outbox.down.addAll(List.of(ORDERS, OTHER));
        send(message("stays", Duration.ZERO));
        DelayId goes = send(message(OTHER, "goes", Duration.ZERO)).id();
        engine.step();
        operations.pause(OTHER);
        advance(SECOND);
        scheduler.cancel(goes);
        advance(SECOND);
        assertThat(heard.outages).containsExactly("down", "down", "up");

        engine.stop();
        assertThat(heard.outages).containsExactly("down", "down", "up", "up");
    }

    @Test
    void anUnusedDestinationIsForgottenAndFoundAgain() {
        Tap tap = new Tap(pool);
        use(stepped(tap, settings()));
        AtomicInteger lookUps = new AtomicInteger();
        tap.beforeStatement = sql -> lookUps.addAndGet(sql.contains("MIN(topic)") ? 1 : 0);

        for (int minutes : new int[] {4, 6, 0}) {
            send(message("m", Duration.ZERO));
            engine.step();
            advance(Duration.ofMinutes(minutes));
        }

        assertThat(outbox.published).hasSize(3);
        assertThat(lookUps).hasValue(2);
    }

    @Test
    void aPollFindsAnotherInstancesMessageWithoutASurvey() {
        BareLoop owner = new BareLoop(Store.open(pool, settings().build(), null), outbox, heard);
        try (Engine sender = Engine.builder(pool).settings(settings().build()).open()) {
            sender.scheduler().schedule(message("new", Duration.ZERO).build());
        }

        owner.loop.pollSoon();
        owner.run();

        assertThat(outbox.texts()).containsExactly("new");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMessageThatCommitsLateBelowWhatWasDeliveredKeepsItsPlace(boolean pollsFirst) throws Exception {
        Due overdue = Due.at(clock.instant().minusSeconds(1));
        BareLoop owner = new BareLoop(Store.open(pool, settings().build(), clock), outbox, heard);
        try (OpenTransaction slow = new OpenTransaction(pool)) {
            slow.call(() -> send(
                    DelayedMessage.builder(ORDERS, overdue, payload("slow")).key("k")));
            send(DelayedMessage.builder(ORDERS, overdue, payload("first")).key("k"));
            send(message("last", Duration.ofMillis(10)).key("k"));
            owner.loop.pollSoon();
            owner.survey();
            owner.run();
            slow.commit();
        }

        clock.advance(Duration.ofMillis(10));
        if (pollsFirst) {
            owner.loop.pollSoon();
        }
        owner.run();

        assertThat(outbox.texts()).containsExactly("first", "slow", "last");
    }

    @Test
    void theSurveyFindsEveryHeadAmongSmallAndLargeDestinations() {
        sendAll(2_400, i -> message(tenant(i < 1_200 ? i : i % 3), "m", Duration.ofMillis(i * 7919L % 30_000)));
        Ledger ledger = new Ledger(Store.open(pool, settings().build(), clock));
        List<Heads.Fine> heads = new ArrayList<>();

        for (Long from = Long.MIN_VALUE; from != null; ) {
            Heads.Page page = ledger.survey(from);
            heads.addAll(page.heads());
            from = page.next();
        }

        assertThat(heads)
                .isEqualTo(jdbc.query(
                        "SELECT destination, shard, MIN(due) FROM delay_wheel_seconds GROUP BY destination, shard ORDER BY 1, 2",
                        (row, number) -> new Heads.Fine(new Lane(row.getLong(1), row.getInt(2)), row.getLong(3))));
    }

    private static Destination tenant(int number) {
        return Destination.of("tenant-" + number);
    }

    private static DelayedMessage.Builder large(Destination to, int bytes) {
        return DelayedMessage.builder(to, Due.after(Duration.ZERO), Payload.of(new byte[bytes]));
    }
}
