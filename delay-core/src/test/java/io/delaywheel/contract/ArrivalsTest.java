package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.Destination;
import io.delaywheel.internal.ledger.Heads;
import io.delaywheel.internal.ledger.Ledger;
import io.delaywheel.internal.ledger.Poll;
import io.delaywheel.internal.tables.Store;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What PostgreSQL's record of arrivals is for, and how it comes to a wheel that is in use. */
@Tag("ci")
class ArrivalsTest extends Cases {

    private static final String INDEX =
            "pg_index WHERE indisvalid AND indexrelid = to_regclass('delay_wheel_seconds_arrived')";

    ArrivalsTest() {
        super(TestDatabase.POSTGRESQL);
    }

    @Test
    void claimsDoNotWalkTheDeletedRowsThatTheDatabaseKeeps() throws SQLException {
        sendAll(3_000, i -> message("m", Duration.ZERO).key("k"));
        // The meter never commits, so all that is deleted stays, as under an old snapshot.
        try (ReadMeter meter = new ReadMeter(database, pool)) {
            use(stepped(meter.dataSource, settings().batchSize(20)));

            meter.assertReadsFewerThan(60_000, engine::step);
        }

        assertThat(outbox.published).hasSize(3_000);
    }

    @Test
    void aPollReadsNothingButWhatIsNew() throws SQLException {
        sendAll(1_000, i -> message(Destination.of("tenant-" + i), "m", Duration.ofSeconds(30)));
        try (ReadMeter meter = new ReadMeter(database, pool)) {
            Ledger ledger = new Ledger(Store.open(meter.dataSource, settings().build(), clock));
            Poll.Mark mark = ledger.poll(null, List.of()).mark();
            send(message("new", SECOND));

            meter.assertReadsFewerThan(
                    5,
                    () -> assertThat(ledger.poll(mark, List.of()).arrived())
                            .extracting(Heads.Fine::dueMs)
                            .containsExactly(clock.millis() + 1_000));
        }
    }

    @Test
    void aServerThatIsBehindTheLastPollIsNotTrusted() {
        Ledger ledger = new Ledger(Store.open(pool, settings().build(), clock));

        assertThat(ledger.poll(ledger.poll(null, List.of()).mark(), List.of()).continuous())
                .isTrue();
        assertThat(ledger.poll(new Poll.Mark(0, "9000000000:9000000000:"), List.of())
                        .continuous())
                .isFalse();
    }

    @Test
    void theIndexOfABusyTableIsBuiltWithoutHoldingUpTheStartOrAWrite() throws Exception {
        jdbc.execute("DROP INDEX delay_wheel_seconds_arrived");
        try (OpenTransaction busy = new OpenTransaction(pool)) {
            busy.call(() -> send(message("open", Duration.ZERO)));
            use(stepped(pool, settings().migrate(true)));
            soon().until(() -> count("pg_stat_progress_create_index WHERE datname = current_database()") == 1);
            stepped(pool, settings().migrate(true));

            send(message("meanwhile", Duration.ZERO));
            engine.step();
            assertThat(outbox.texts()).containsExactly("meanwhile");
            assertThat(count(INDEX)).isZero();
            busy.commit();
        }

        soon().until(() -> count(INDEX) == 1);
        engine.step();
        assertThat(outbox.texts()).containsExactly("meanwhile", "open");
    }

    @Test
    void aBuildThatWasCutShortIsDoneAgain() {
        jdbc.update(
                "UPDATE pg_index SET indisvalid = FALSE WHERE indexrelid = 'delay_wheel_seconds_arrived'::regclass");

        stepped(pool, settings().migrate(true));

        soon().until(() -> count(INDEX) == 1);
    }
}
