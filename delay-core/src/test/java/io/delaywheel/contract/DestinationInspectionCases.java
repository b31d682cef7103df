package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayId;
import io.delaywheel.Destination;
import io.delaywheel.Inspection;
import io.delaywheel.Inspection.Accuracy;
import io.delaywheel.Inspection.Count;
import io.delaywheel.MessageQuery;
import io.delaywheel.Operations.Flow;
import io.delaywheel.Page;
import io.delaywheel.Receipt;
import io.delaywheel.StoredMessage;
import io.delaywheel.WheelStatus.DestinationStatus;
import io.delaywheel.internal.admin.SmallBudget;
import io.delaywheel.spi.PublishResult;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An operator's view of destinations that are many, large, unused or lost. */
abstract class DestinationInspectionCases extends Cases {

    private static final Duration MINUTE = Duration.ofMinutes(1);

    DestinationInspectionCases(TestDatabase database) {
        super(database);
    }

    @Test
    void noCallTakesAStatementForEachDestination() {
        int topics = 300;
        sendAll(
                2 * topics,
                i -> message(tenant(i / 2), "m", SECOND.multipliedBy(i % 2 == 0 ? 1 : 30))
                        .tag(i % 4 == 0 ? "cancelled" : "kept"));
        scheduler.cancelTag("cancelled");
        clock.advance(SECOND.multipliedBy(2));
        Tap tap = new Tap(pool);
        Inspection inspection = stepped(tap, settings()).inspection();

        assertThat(inFewStatements(tap, inspection::status).destinations())
                .hasSize(topics)
                .filteredOn(destination -> destination.oldestOverdue() != null)
                .hasSize(topics / 2);
        assertThat(inFewStatements(tap, inspection::overdue)).hasSize(topics / 2);
        assertThat(inFewStatements(tap, () -> inspection.timeline(clock.instant(), MINUTE, 1))
                        .counts())
                .containsExactly((long) topics);
        assertThat(inFewStatements(tap, () -> inspection.search(MessageQuery.ALL, null, 200))
                        .messages())
                .hasSize(200);
    }

    private static <T> T inFewStatements(Tap tap, Supplier<T> call) {
        AtomicInteger statements = new AtomicInteger();
        tap.beforeStatement = sql -> statements.incrementAndGet();
        T result = call.get();
        assertThat(statements).hasValueLessThan(30);
        return result;
    }

    @Test
    void smallAndLargeDestinationsAreEachSeenOnce() {
        List<DestinationStatus> expected = new ArrayList<>();
        Map<Destination, Count> overdue = new HashMap<>();
        List<Receipt> pending = new ArrayList<>();
        int large = SmallBudget.LARGE_ROWS;
        for (int topic = 0; topic < 24; topic++) {
            Destination to = tenant(topic);
            int late = List.of(2, large - 1, 5, large, 20, 2 * large).get(topic % 6);
            List<Receipt> sent = sendAll(
                    late + 1, i -> message(to, "m", i < late ? Duration.ofMillis(7L * i) : SECOND.multipliedBy(30)));
            int cancelled = topic % 5 < 2 ? 1 : 0;
            sent.subList(0, cancelled).forEach(first -> scheduler.cancel(first.id()));
            pending.addAll(sent.subList(cancelled, sent.size()));
            expected.add(new DestinationStatus(
                    to, Flow.FREE, true, sent.get(cancelled).due(), exactly(0)));
            overdue.put(to, exactly(late - cancelled));
        }
        clock.advance(SECOND);
        Inspection inspection = SmallBudget.inspection(pool, clock);

        assertThat(inspection.status().destinations()).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(inspection.overdue()).isEqualTo(overdue);
        assertThat(inspection.timeline(clock.instant(), MINUTE, 1).counts()).containsExactly(24L);
        pending.sort(Comparator.comparing(Receipt::due)
                .thenComparing(receipt -> receipt.id().toString()));
        assertThat(all(inspection, MessageQuery.ALL))
                .isEqualTo(pending.stream().map(Receipt::id).toList());
    }

    @Test
    void aLargeDestinationIsNotReadWhole() throws SQLException {
        int size = 8_000;
        sendAll(size, i -> message(i < 10 ? tenant(i) : ORDERS, "m", SECOND));
        clock.advance(MINUTE);

        try (ReadMeter meter = new ReadMeter(database, pool)) {
            Inspection inspection = SmallBudget.inspection(meter.dataSource, clock);
            meter.assertReadsFewerThan(
                    size,
                    () -> assertThat(inspection.overdue())
                            .hasSize(11)
                            .extractingByKey(ORDERS)
                            .returns(Accuracy.ESTIMATED, Count::accuracy));
        }
    }

    @Test
    void busyShardsAreReadTogetherAndOneBusierThanAllIsStillCounted() {
        sendAll(1_500, i -> message("m", Duration.ofHours(5)).key(i < 500 ? "one busy key" : "k" + i));
        Tap tap = new Tap(pool);
        Inspection inspection = SmallBudget.inspection(tap, clock);

        assertThat(inFewStatements(tap, () -> inspection.timeline(clock.instant(), Duration.ofDays(1), 1)))
                .returns(List.of(1_500L), Inspection.Timeline::counts)
                .returns(Accuracy.EXACT, Inspection.Timeline::accuracy);
    }

    @Test
    void aDestinationWithNothingStoredIsLeftOut() {
        sendAll(5, i -> message(tenant(i), "delivered", SECOND));
        operations.pause(tenant(0));
        operations.resume(tenant(0));
        send(message("far ahead", Duration.ofDays(9)));
        advance(SECOND);

        assertThat(engine.inspection().status().destinations())
                .containsExactly(new DestinationStatus(ORDERS, Flow.FREE, false, null, exactly(0)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"DELETE FROM delay_destination", "UPDATE delay_destination SET topic = 'no topic'"})
    void theMessagesOfALostTopicAreShownAndCanBeEnded(String damage) {
        outbox.answer = message -> PublishResult.rejected("too large");
        send(message("parked", SECOND));
        advance(SECOND);
        Receipt late = send(message("late", SECOND));
        Receipt soon = send(message("soon", SECOND.multipliedBy(30)));
        jdbc.update(damage);
        clock.advance(SECOND.multipliedBy(2));
        Inspection inspection = engine.inspection();

        List<DestinationStatus> shown = inspection.status().destinations();
        Destination standIn = shown.get(0).to();
        assertThat(shown)
                .containsExactly(new DestinationStatus(standIn, Flow.FREE, true, late.due(), exactly(1), true));
        assertThat(inspection.overdue()).isEqualTo(Map.of(standIn, exactly(1)));
        assertThat(inspection.timeline(clock.instant(), MINUTE, 1).counts()).containsExactly(1L);
        for (MessageQuery query :
                List.of(MessageQuery.ALL, MessageQuery.ALL.withTo(standIn), MessageQuery.ALL.withTo(ORDERS))) {
            assertThat(all(inspection, query)).containsExactly(late.id(), soon.id());
        }
        assertThat(scheduler.cancel(late.id())).isEqualTo(CancelOutcome.CANCELLED);
        assertThat(operations.discardParked(standIn).changed()).isOne();
    }

    @Test
    void aLostTopicIsSeenAheadAndComesBackWhenItIsResumed() {
        send(message("a", Duration.ofHours(5)));
        send(message("b", Duration.ofHours(6)));
        jdbc.update("DELETE FROM delay_destination");
        assertThat(engine.inspection().status().destinations())
                .singleElement()
                .returns(true, DestinationStatus::topicLost);

        operations.resume(ORDERS);

        assertThat(engine.inspection().status().destinations())
                .containsExactly(new DestinationStatus(ORDERS, Flow.FREE, false, null, exactly(0)));
        advance(Duration.ofHours(6));
        assertThat(outbox.texts()).containsExactlyInAnyOrder("a", "b");
    }

    private static Destination tenant(int number) {
        return Destination.of("tenant-" + number);
    }

    private static List<DelayId> all(Inspection inspection, MessageQuery query) {
        List<DelayId> ids = new ArrayList<>();
        String cursor = null;
        do {
            Page page = inspection.search(query, cursor, 400);
            page.messages().stream().map(StoredMessage::id).forEach(ids::add);
            cursor = page.next();
        } while (cursor != null);
        return ids;
    }

    private static Count exactly(long value) {
        return new Count(value, Accuracy.EXACT);
    }
}
