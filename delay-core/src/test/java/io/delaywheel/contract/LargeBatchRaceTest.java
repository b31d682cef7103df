package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.CancelOutcome;
import io.delaywheel.Due;
import io.delaywheel.Receipt;
import io.delaywheel.Scheduler;
import io.delaywheel.spi.Delivery;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** On PostgreSQL a large batch writes rows that it has not locked first. Here callers get in between. */
@Tag("ci")
class LargeBatchRaceTest extends Cases {

    private static final int COUNT = 100;

    private Tap tap;
    private Scheduler caller;
    private List<Receipt> sent;

    LargeBatchRaceTest() {
        super(TestDatabase.POSTGRESQL);
    }

    @BeforeEach
    void sendABatchOfOneKey() {
        caller = scheduler;
        sent = sendAll(COUNT, i -> message("m" + i, Duration.ZERO).key("k").name("n" + i));
        tap = new Tap(pool);
        use(stepped(tap, settings()));
    }

    @Test
    void withNobodyInTheWayNoMessageIsLockedApart() {
        List<String> statements = new ArrayList<>();
        tap.beforeStatement = statements::add;

        engine.step();

        assertThat(outbox.published).hasSize(COUNT);
        assertThat(statements).noneMatch(sql -> sql.contains("delay_message") && sql.contains("FOR UPDATE"));
        assertNoRowsLeft();
    }

    @Test
    void aCancelJustBeforeTheMarkIsTrue() {
        before(
                "UPDATE delay_message SET state",
                () -> assertThat(caller.cancel(sent.get(10).id())).isEqualTo(CancelOutcome.CANCELLED));

        engine.step();

        assertThat(outbox.texts()).hasSize(COUNT - 1).doesNotContain("m10");
        assertThat(outbox.published).noneMatch(Delivery::repeat);
    }

    @Test
    void aMoveJustBeforeTheMarkIsNotPublishedEarly() {
        before(
                "UPDATE delay_message SET state",
                () -> caller.reschedule(sent.get(10).id(), Due.after(SECOND), null));

        engine.step();
        assertThat(outbox.texts()).hasSize(COUNT - 1).doesNotContain("m10");

        advance(SECOND);
        assertThat(outbox.texts()).hasSize(COUNT).endsWith("m10");
    }

    @Test
    void anOpenCancelJustBeforeTheMarkHoldsTheRestOfItsKeyAndLeavesItCancellable() {
        try (OpenTransaction open = new OpenTransaction(pool)) {
            before(
                    "UPDATE delay_message SET state",
                    () -> open.call(() -> caller.cancel(sent.get(10).id())));
            engine.step();

            assertThat(outbox.published).hasSize(10);
            assertThat(count("delay_message WHERE state = 0")).isEqualTo(COUNT - 10);
        }

        advance(SECOND);
        assertThat(outbox.published)
                .extracting(Delivery::id)
                .isEqualTo(sent.stream().map(Receipt::id).toList());
    }

    @Test
    void aLockJustBeforeTheDeleteKeepsTheRestOfItsKeyStoredAndCausesNoRepeat() {
        try (OpenTransaction open = new OpenTransaction(pool)) {
            before(
                    "DELETE FROM delay_message",
                    () -> open.call(
                            () -> jdbc.queryForList("SELECT 1 FROM delay_message WHERE name = 'n10' FOR UPDATE")));
            engine.step();

            assertThat(count("delay_message")).isEqualTo(COUNT - 10);
        }

        engine.step();
        assertThat(outbox.published).hasSize(COUNT);
        assertThat(heard.outages).isEmpty();
        assertNoRowsLeft();
    }

    @Test
    void aNameThatIsReusedJustBeforeTheDeleteKeepsItsNewMessage() {
        before(
                "DELETE FROM delay_message",
                () -> caller.schedule(message("new", SECOND).name("n10").build()));

        engine.step();
        advance(SECOND);

        assertThat(outbox.texts()).hasSize(COUNT + 1).doesNotHaveDuplicates().endsWith("new");
        assertNoRowsLeft();
    }

    private void before(String statement, Runnable race) {
        tap.beforeStatement = sql -> {
            if (sql.startsWith(statement)) {
                tap.beforeStatement = later -> {};
                race.run();
            }
        };
    }
}
