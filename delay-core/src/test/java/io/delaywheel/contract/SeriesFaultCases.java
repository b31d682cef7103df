package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.CancelOutcome;
import io.delaywheel.IfPending;
import io.delaywheel.Receipt;
import io.delaywheel.Repeat;
import io.delaywheel.SchemaVersionException;
import io.delaywheel.StoredMessage;
import io.delaywheel.engine.Engine;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.transaction.TransactionDefinition;

/** Series beside open transactions, damaged rows and another time zone database. */
abstract class SeriesFaultCases extends WithSeries {

    SeriesFaultCases(TestDatabase database) {
        super(database);
    }

    @Test
    void anOpenCancelHoldsUpNoOtherSeriesAndItsRollbackLosesNothing() {
        send(series(HOURLY));
        send(series("other", HOURLY).name("other"));
        try (OpenTransaction open = new OpenTransaction(pool)) {
            open.call(() -> scheduler.cancel("s"));
            runTo("11:00");
            assertThat(sent()).containsExactly("other 11:00");
        }

        advance(SECOND);

        assertThat(sent()).containsExactly("other 11:00", "a 11:00");
    }

    @Test
    void aCancelFromAnOldSnapshotMeetsTheOccurrenceThatWasStoredSince() {
        send(series(HOURLY));
        Object answer;
        try (OpenTransaction open = new OpenTransaction(pool, TransactionDefinition.ISOLATION_REPEATABLE_READ)) {
            open.call(() -> scheduler.find("s"));
            jumpTo("10:59");
            answer = open.answerOrRetry(() -> scheduler.cancel("s"));
            if (answer == CancelOutcome.CANCELLED) {
                open.commit();
            }
        }

        runTo("11:00");

        assertThat(answer).isIn(CancelOutcome.CANCELLED, OpenTransaction.RETRY);
        assertThat(sent()).hasSize(answer == CancelOutcome.CANCELLED ? 0 : 1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void instancesThatStartTogetherStoreOneSeries(boolean inTransactions) {
        // On MySQL a name that was freed a moment ago can deadlock, which only a caller can repeat in its own
        // transaction.
        String name = inTransactions ? UUID.randomUUID().toString() : "s";
        send(series(HOURLY));
        scheduler.cancel("s");
        Supplier<Receipt> one =
                () -> send(series(Repeat.every(HOUR, at("10:16"))).name(name).ifPending(IfPending.REPLACE));
        List<CompletableFuture<Receipt>> sends = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            sends.add(CompletableFuture.supplyAsync(
                    () -> inTransactions ? transactions.execute(status -> one.get()) : one.get(),
                    task -> new Thread(task).start()));
        }

        assertThat(sends.stream().map(CompletableFuture::join))
                .filteredOn(receipt -> receipt.outcome() != Receipt.Outcome.KEPT)
                .hasSize(1);
        jumpTo("10:16");
        assertThat(sent()).containsExactly("a 10:16");
    }

    /** The row is as a database with Paris an hour further west, or east, would have left it. */
    @ParameterizedTest
    @ValueSource(ints = {3_600_000, -3_600_000})
    void aNewTimeZoneDatabaseMovesTheNextOccurrence(int shiftMs) {
        send(series(Repeat.cron("0 0 19 * * *", ZoneId.of("Europe/Paris"))));
        jdbc.update(
                "UPDATE delay_series SET nominal = nominal + ?, due = due + ?, wake = wake + ?",
                shiftMs,
                shiftMs,
                shiftMs);

        runTo("18:00");

        assertThat(sent()).containsExactly("a 18:00");
    }

    @Test
    void aZoneThatThisJvmLacksStopsOnlyItsSeries() {
        send(series(HOURLY));
        jdbc.update("UPDATE delay_series SET zone = 'Mars/Olympus'");
        send(series("other", HOURLY).name("other"));

        runTo("11:15");

        assertThat(sent()).containsExactly("other 11:00");
        assertThat(engine.series().listBehind(10))
                .singleElement()
                .extracting(StoredMessage::parkReason)
                .asString()
                .contains("Mars/Olympus");
        assertThat(scheduler.cancel("s")).isEqualTo(CancelOutcome.CANCELLED);
    }

    @Test
    void seriesThatTheDatabaseRefusesHoldUpNoOther() {
        sendAll(30, i -> series(Repeat.every(HOUR, at("10:45"))).name("s" + i).tag("refused"));
        send(series("other", HOURLY).name("other"));
        jdbc.execute("ALTER TABLE delay_message ADD CONSTRAINT refuse CHECK (state = 2 OR tag IS NULL)");
        try {
            jumpTo("11:00");
            assertThat(sent()).containsExactly("other 11:00");
        } finally {
            jdbc.execute("ALTER TABLE delay_message DROP CONSTRAINT refuse");
        }

        advance(Duration.ofMinutes(5));
        assertThat(sent()).hasSize(31);
    }

    @Test
    void withoutItsTableASeriesIsRefusedWithTheScript() {
        try (HikariDataSource host = database.create()) {
            new ResourceDatabasePopulator(database.scripts("migrations").get(0)).execute(host);
            try (Engine old = Engine.builder(host).settings(settings().build()).open()) {
                assertThatThrownBy(() -> old.scheduler().schedule(series(HOURLY).build()))
                        .isInstanceOf(SchemaVersionException.class)
                        .hasMessageContaining("V5__series.sql");
                assertThat(old.series().list(null, 10).messages()).isEmpty();
            }
        }
    }
}
