package io.delaywheel.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Due;
import io.delaywheel.Limits;
import io.delaywheel.NameInUseException;
import io.delaywheel.Payload;
import io.delaywheel.PayloadSchema;
import io.delaywheel.Receipt;
import io.delaywheel.Scheduler;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.upkeep.Cascade;
import io.delaywheel.spi.Adoption;
import io.delaywheel.spi.Delivery;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Atomic, never early, ordered and whole. */
abstract class DeliveryCases extends Cases {
    DeliveryCases(TestDatabase database) {
        super(database);
    }

    @ParameterizedTest
    @ValueSource(strings = {"PT0.001S", "PT99.999S", "PT100S", "PT1H44M40S", "PT37H44M40S", "P400D", "P36525D"})
    void leavesOnItsMillisecondAndLeavesNoRows(Duration delay) {
        Receipt receipt = send(message("a", delay));
        assertThat(receipt.due()).isEqualTo(clock.instant().plus(delay));

        advance(delay.minusMillis(1));
        assertThat(outbox.published).isEmpty();

        advance(Duration.ofMillis(1));
        assertThat(outbox.published).extracting(Delivery::id).containsExactly(receipt.id());
        assertNoRowsLeft();
    }

    @Test
    void movesDownThroughEveryLevelAheadOfTime() {
        Instant due = send(message("a", Duration.ofDays(10))).due();
        assertThat(count("delay_wheel_days")).isOne();

        List<String> tables = List.of("delay_wheel_hours", "delay_wheel_minutes", "delay_wheel_seconds");
        List<Duration> leads = List.of(Duration.ofDays(1), Duration.ofHours(1), Duration.ofMinutes(1));
        for (int i = 0; i < tables.size(); i++) {
            clock.set(due.minus(leads.get(i)));
            engine.step();
            assertThat(TestDatabase.WORK_TABLES)
                    .filteredOn(table -> count(table) == 1)
                    .containsExactly("delay_message", tables.get(i));
        }
    }

    @Test
    void aPastDueTimeMeansNowAndKeepsItsPlaceInTheOrder() {
        Instant past = clock.instant().minus(Duration.ofDays(3));
        send(message("now", Duration.ZERO).key("k"));
        send(DelayedMessage.builder(ORDERS, Due.at(past), payload("past")).key("k"));

        engine.step();

        assertThat(outbox.texts()).containsExactly("past", "now");
        assertThat(outbox.published.get(0).due()).isEqualTo(past);
    }

    @Test
    void arrivesWhole() {
        PayloadSchema schema = new PayloadSchema("JSON", "Order", "{\"é\"}".getBytes(UTF_8), Map.of("a", "b"));
        byte[] bytes = new byte[Limits.DEFAULT_MESSAGE_BYTES - 1024];
        new Random(1).nextBytes(bytes);
        List<DelayedMessage> sent = List.of(
                DelayedMessage.builder(ORDERS, Due.after(SECOND), new Payload(bytes, schema))
                        .key("'; DROP TABLE x; --\0😀")
                        .orderingKey(new byte[] {0, -1})
                        .eventTime(Instant.ofEpochMilli(5))
                        .property("", "")
                        .property("DELAY_ID", "copied")
                        .build(),
                message("", SECOND.multipliedBy(2)).keyBytes(new byte[] {-1, 0}).build(),
                DelayedMessage.builder(ORDERS, Due.after(SECOND.multipliedBy(3)), Payload.delete())
                        .key("gone")
                        .build());
        List<Receipt> receipts = scheduler.scheduleAll(sent);

        for (int i = 0; i < sent.size(); i++) {
            advance(SECOND);
            Delivery arrived = outbox.published.get(i);
            assertThat(arrived.payload()).isEqualTo(sent.get(i).payload());
            assertThat(arrived.metadata()).isEqualTo(sent.get(i).metadata());
            assertThat(arrived.properties())
                    .containsEntry("DELAY_ID", receipts.get(i).id().toString())
                    .containsEntry(
                            "DELAY_DUE", Long.toString(receipts.get(i).due().toEpochMilli()));
        }
    }

    @Test
    void existsOnlyIfTheCallersTransactionCommits() {
        rolledBack(() -> {
            send(message("rolled back", SECOND));
            scheduler
                    .independent()
                    .schedule(message(OTHER, "independent", SECOND).build());
        });
        transactions.executeWithoutResult(status -> send(message("committed", SECOND)));

        advance(SECOND);

        assertThat(outbox.texts()).containsExactlyInAnyOrder("independent", "committed");
        assertThat(heard.scheduled).hasValue(2);
    }

    @Test
    void aDestinationAndSchemaFirstUsedInARollbackAreStoredByTheNextSend() {
        Payload typed = new Payload(new byte[] {1}, new PayloadSchema("INT8", "", new byte[0], Map.of()));
        DelayedMessage message =
                DelayedMessage.builder(ORDERS, Due.after(SECOND), typed).build();
        rolledBack(() -> scheduler.schedule(message));
        scheduler.schedule(message);

        use(stepped(pool, settings()));
        advance(SECOND);

        assertThat(outbox.published).extracting(Delivery::payload).containsExactly(typed);
    }

    @Test
    void theFirstUsersOfADestinationDoNotWaitForEachOther() {
        try (OpenTransaction first = new OpenTransaction(pool);
                OpenTransaction second = new OpenTransaction(pool)) {
            first.call(() -> send(message(ORDERS, "m", SECOND)));
            second.call(() -> send(message(OTHER, "m", SECOND)));
            first.call(() -> send(message(OTHER, "m", SECOND)));
            second.call(() -> send(message(ORDERS, "m", SECOND)));
            first.commit();
            second.commit();
        }

        advance(SECOND);

        assertThat(outbox.published).extracting(Delivery::to).containsExactlyInAnyOrder(ORDERS, ORDERS, OTHER, OTHER);
    }

    @Test
    void aSendAfterTheCommitIsKeptOnAPoolWithoutAutoCommit() {
        try (HikariDataSource manual = secondPool(2)) {
            manual.setAutoCommit(false);
            Scheduler late = stepped(manual, settings()).scheduler();
            new TransactionTemplate(new DataSourceTransactionManager(manual))
                    .executeWithoutResult(status ->
                            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                                @Override
                                public void afterCommit() {
                                    late.schedule(message("late", SECOND).build());
                                }
                            }));
        }

        advance(SECOND);

        assertThat(outbox.texts()).containsExactly("late");
    }

    @Test
    void theCommitOfAnotherDataSourceDoesNotVouchForADestination() {
        try (HikariDataSource unrelated = secondPool(1)) {
            TransactionTemplate inner = new TransactionTemplate(new DataSourceTransactionManager(unrelated));
            rolledBack(() -> IntStream.range(0, 2)
                    .forEach(i -> inner.executeWithoutResult(status -> send(message("rolled back", SECOND)))));
        }
        send(message("a", SECOND));

        advance(SECOND);

        assertThat(outbox.texts()).containsExactly("a");
    }

    @Test
    void aLongTransactionThatCommitsBehindTheOthersLosesNothing() {
        send(message("on time", Duration.ofDays(500)));
        try (OpenTransaction slow = new OpenTransaction(pool)) {
            LEVELS.forEach(delay -> slow.call(() -> send(message("slow", delay))));
            advance(Duration.ofDays(500));
            assertThat(outbox.texts()).containsExactly("on time");
            slow.commit();
        }

        engine.step();

        assertThat(outbox.texts()).containsExactly("on time", "slow", "slow", "slow", "slow");
        assertNoRowsLeft();
    }

    @Test
    void afterDowntimeEveryLevelLeavesInDueOrderPerKeyInBoundedBatches() {
        Random random = new Random(7);
        sendAll(
                600,
                i -> message("m", LEVELS.get(i % 4).plusMillis(random.nextInt(20_000)))
                        .key("k" + random.nextInt(5)));

        use(stepped(pool, settings().batchSize(50)));
        advance(Duration.ofDays(4_000));

        assertThat(outbox.published).hasSize(600);
        assertThat(outbox.published.stream()
                        .collect(Collectors.groupingBy(sent -> sent.metadata().key()))
                        .values())
                .allSatisfy(ofKey -> assertThat(ofKey).extracting(Delivery::due).isSorted());
        assertThat(outbox.largestBatch).hasValueBetween(2, 50);
        assertNoRowsLeft();
    }

    @Test
    void nothingIsClaimedPastWhatStillWaitsOnACoarserLevel() {
        send(message("first", Duration.ofDays(5)).key("k"));
        clock.advance(Duration.ofDays(6));
        send(message("second", Duration.ZERO).key("k"));
        BareLoop bare = new BareLoop(Store.open(pool, settings().build(), clock), outbox, heard);
        bare.survey();

        bare.run();
        assertThat(outbox.published).isEmpty();

        assertThat(new Cascade(bare.ledger, bare.leases, pointer -> {}, bare.loop::pollSoon).moveBatch())
                .isTrue();
        bare.run();

        assertThat(outbox.texts()).containsExactly("first", "second");
    }

    @Test
    void tiesLeaveInTheOrderOfScheduling() {
        sendAll(300, i -> message("m" + i, Duration.ofHours(5)).key("k"));

        advance(Duration.ofHours(5));

        assertThat(outbox.texts())
                .isEqualTo(IntStream.range(0, 300).mapToObj(i -> "m" + i).toList());
    }

    @Test
    void aBulkSendWithOneBadMessageStoresNone() {
        DelayedMessage huge = DelayedMessage.builder(
                        ORDERS, Due.after(SECOND), Payload.of(new byte[Limits.DEFAULT_MESSAGE_BYTES - 100]))
                .build();
        assertThatIllegalArgumentException()
                .isThrownBy(
                        () -> scheduler.scheduleAll(List.of(message("a", SECOND).build(), huge)))
                .withMessageContaining("max-message-size");

        transactions.executeWithoutResult(status -> assertThatThrownBy(() ->
                        sendAll(2, i -> message("m" + i, SECOND).name("same")))
                .isInstanceOf(NameInUseException.class));

        assertNoRowsLeft();
    }

    @Test
    void aClockThatStepsBackDeliversNothingEarlyAndLosesNothing() {
        Instant due = send(message("a", Duration.ofMinutes(10))).due();
        advance(Duration.ofMinutes(9));

        advance(Duration.ofDays(-3));
        advance(Duration.ofMinutes(5));
        assertThat(outbox.published).isEmpty();

        clock.set(due);
        engine.step();
        assertThat(outbox.texts()).containsExactly("a");
    }

    @Test
    void anIdThatARebuiltBrokerHandsOutAgainIsANewMessage() {
        for (int second = 1; second <= 2; second++) {
            DelayedMessage message = DelayedMessage.builder(
                            ORDERS, Due.at(clock.instant().plusSeconds(second)), payload("a"))
                    .build();
            assertThat(engine.adopter()
                            .adopt(
                                    "orders",
                                    List.of(new Adoption(DelayId.of("1:0:-1"), new Adoption.Position(1, 0), message))))
                    .isOne();
        }
    }

    @Test
    void anAdoptedMessageIsStoredOnceAndStaysCancelledUntilItIsForgotten() {
        DelayId id = DelayId.of("12:7:-1");
        Adoption.Position position = new Adoption.Position(12, 7);
        List<Adoption> adoption =
                List.of(new Adoption(id, position, message("a", SECOND).build()));

        assertThat(engine.adopter().adopt("orders", adoption)).isOne();
        assertThat(scheduler.cancel(id)).isEqualTo(CancelOutcome.CANCELLED);
        assertThat(engine.adopter().adopt("orders", adoption)).isZero();
        assertThat(engine.adopter().forget("orders", new Adoption.Position(12, 6)))
                .isZero();
        assertThat(engine.adopter().forget("orders", position)).isOne();
        assertThat(engine.adopter().adopt("orders", adoption)).isOne();

        advance(SECOND);
        assertThat(outbox.published).extracting(Delivery::id).containsExactly(id);
    }
}
