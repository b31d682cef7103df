package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Due;
import io.delaywheel.IfPending;
import io.delaywheel.Inspection;
import io.delaywheel.Inspection.Accuracy;
import io.delaywheel.Inspection.Count;
import io.delaywheel.MessageQuery;
import io.delaywheel.Page;
import io.delaywheel.Receipt;
import io.delaywheel.WheelStatus;
import io.delaywheel.internal.admin.SmallBudget;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What operators are told of late messages, and of those to come. */
abstract class OverdueCases extends WithSeries {

    OverdueCases(TestDatabase database) {
        super(database);
    }

    private static Count exactly(long value) {
        return new Count(value, Accuracy.EXACT);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void cancelledAndReplacedMessagesOfAPausedOrDeadDestinationAreNotCounted(boolean paused) {
        if (paused) {
            operations.pause(ORDERS);
        } else {
            outbox.down.add(ORDERS);
        }
        List<Receipt> sent = sendAll(300, i -> message("m", SECOND).name("n" + i));
        advance(MINUTE);

        sent.subList(20, 300).forEach(one -> scheduler.cancel(one.id()));
        for (int i = 0; i < 5; i++) {
            send(message("again", Duration.ZERO).name("n0").ifPending(IfPending.REPLACE));
        }
        clock.advance(SECOND);
        assertThat(engine.inspection().overdue()).isEqualTo(Map.of(ORDERS, exactly(20)));
        engine.step();

        assertThat(engine.inspection().overdue()).isEqualTo(Map.of(ORDERS, exactly(20)));
        assertThat(engine.inspection().status().levels().get(0).pending()).isEqualTo(exactly(20));
    }

    @Test
    void whatNobodyHasCascadedIsCountedAndBeyondTheBudgetMarkedAsALowerBound() {
        sendAll(10, i -> message("near", SECOND));
        Receipt oldest = send(message(OTHER, "far", MINUTE.multipliedBy(5)));
        sendAll(215, i -> message("far", MINUTE.multipliedBy(5)).key("one"));
        clock.advance(HOUR);

        assertThat(engine.inspection().overdue()).isEqualTo(Map.of(ORDERS, exactly(225), OTHER, exactly(1)));
        assertThat(engine.inspection().status().destinations())
                .filteredOn(one -> one.to().equals(OTHER))
                .extracting(WheelStatus.DestinationStatus::oldestOverdue)
                .containsExactly(oldest.due());
        Count bound = SmallBudget.inspection(pool, clock).overdue().get(ORDERS);
        assertThat(bound.accuracy()).isEqualTo(Accuracy.AT_LEAST);
        assertThat(bound.value()).isBetween(11L, 224L);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2 * SmallBudget.LARGE_ROWS})
    void latenessCountsFromWhenAPastTimeWasSet(int count) {
        operations.pause(ORDERS);
        DelayId moved = send(message("moved", HOUR)).id();
        Receipt waiting = send(message("waiting", SECOND));
        advance(MINUTE);
        sendAll(count, i -> DelayedMessage.builder(ORDERS, Due.at(Instant.EPOCH), payload("sent")));
        scheduler.reschedule(moved, Due.at(Instant.EPOCH), null);
        advance(SECOND);

        assertThat(SmallBudget.inspection(pool, clock)
                        .status()
                        .destinations()
                        .get(0)
                        .oldestOverdue())
                .isEqualTo(waiting.due());
        operations.resume(ORDERS);
        engine.step();
        assertThat(heard.lateness).containsOnly(SECOND, MINUTE).containsOnlyOnce(MINUTE);
    }

    @Test
    void anotherInstanceSeesWhyADestinationIsDownForAsLongAsItIs() {
        Inspection other = stepped(pool, settings()).inspection();
        Supplier<String> reason = () -> other.status().destinations().get(0).downReason();
        outbox.down.add(ORDERS);
        send(message("a", Duration.ZERO));
        send(message("b", Duration.ofSeconds(50)));
        engine.step();
        assertThat(reason.get()).contains("Connection refused");

        engine.stop();
        assertThat(reason.get()).isNull();
        advance(SECOND);
        assertThat(reason.get()).contains("Connection refused");
        assertThat(count("delay_outage")).isOne();

        outbox.down.clear();
        advance(Duration.ofSeconds(10));
        assertThat(reason.get()).isNull();
    }

    @Test
    void aPeriodIsBrokenDownByDestinationOverAllLevels() {
        LEVELS.forEach(delay -> send(message("a", delay)));
        sendAll(3, i -> message(OTHER, "b", MINUTE.multipliedBy(10)));
        send(message(OTHER, "overdue", Duration.ZERO));
        clock.advance(SECOND);

        assertThat(engine.inspection().fallingDue(at("10:00"), at("10:00").plus(Duration.ofDays(2))))
                .isEqualTo(Map.of(ORDERS, exactly(3), OTHER, exactly(3)));
        assertThat(engine.inspection().destinations()).containsExactlyInAnyOrder(ORDERS, OTHER);
    }

    @Test
    void aTagIsSearchedInDueOrderOverItsPagesWithASeriesAtItsNextTime() {
        send(series(HOURLY).tag("t"));
        jumpTo("11:10");
        List.of(90, 10, 70, 30)
                .forEach(minutes ->
                        send(message("m", MINUTE.multipliedBy(minutes)).tag("t").name("n" + minutes)));

        List<String> names = new ArrayList<>();
        String cursor = null;
        do {
            Page page = engine.inspection().search(MessageQuery.ALL.withTag("t"), cursor, 2);
            page.messages().forEach(one -> names.add(one.name()));
            cursor = page.next();
        } while (cursor != null);

        assertThat(names).containsExactly("n10", "n30", "s", "n70", "n90");
    }
}
