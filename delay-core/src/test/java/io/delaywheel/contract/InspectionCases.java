package io.delaywheel.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;

import io.delaywheel.DelayId;
import io.delaywheel.Destination;
import io.delaywheel.Due;
import io.delaywheel.Inspection;
import io.delaywheel.Inspection.Accuracy;
import io.delaywheel.Inspection.Count;
import io.delaywheel.Inspection.Timeline;
import io.delaywheel.MessageQuery;
import io.delaywheel.Operations.Flow;
import io.delaywheel.Page;
import io.delaywheel.Receipt;
import io.delaywheel.StoredMessage;
import io.delaywheel.WheelStatus;
import io.delaywheel.WheelStatus.DestinationStatus;
import io.delaywheel.engine.Engine;
import io.delaywheel.internal.admin.SmallBudget;
import io.delaywheel.spi.PublishResult;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

abstract class InspectionCases extends Cases {
    private static final Duration DAY = Duration.ofDays(1);

    InspectionCases(TestDatabase database) {
        super(database);
    }

    @Test
    void theStatusTellsWhatIsStoredAndWhatIsLate() {
        Destination broken = Destination.of("broken");
        outbox.answer = message -> PublishResult.rejected("too large");
        outbox.down.add(ORDERS);
        operations.pause(OTHER);
        operations.limitRate(ORDERS, 5);
        send(message(broken, "parked", SECOND));
        Receipt cancelled = send(message(OTHER, "cancelled", SECOND));
        Receipt held = send(message(OTHER, "held", SECOND.multipliedBy(2)));
        Receipt stuck = send(message("stuck", SECOND.multipliedBy(3)));
        LEVELS.forEach(delay -> send(message("later", delay)));
        advance(Duration.ofSeconds(10));
        assertThat(engine.inspection().overdue())
                .containsOnlyKeys(ORDERS, OTHER)
                .containsEntry(OTHER, exactly(2));
        scheduler.cancel(cancelled.id());

        WheelStatus status = engine.inspection().status();

        assertThat(status.now()).isEqualTo(clock.instant());
        assertThat(status.levels())
                .extracting(WheelStatus.LevelStatus::name, WheelStatus.LevelStatus::pending)
                .containsExactly(
                        tuple("seconds", exactly(4)),
                        tuple("minutes", exactly(1)),
                        tuple("hours", exactly(1)),
                        tuple("days", exactly(1)));
        assertThat(status.parked()).isEqualTo(exactly(1));
        assertThat(status.destinations())
                .containsExactly(
                        new DestinationStatus(broken, Flow.FREE, false, null, exactly(1)),
                        new DestinationStatus(
                                ORDERS,
                                new Flow(false, 5.0),
                                true,
                                stuck.due(),
                                exactly(0),
                                false,
                                "IllegalStateException: Connection refused"),
                        new DestinationStatus(OTHER, new Flow(true, null), true, held.due(), exactly(0)));
        assertThat(status.overdueAge(Flow::paused)).hasSeconds(8);
        assertThat(status.overdueAge(Flow.FREE::equals)).isZero();
    }

    @Test
    void theStatusShowsWhenNobodyDeliversAnyMore() {
        Engine onlooker = stepped(pool, settings());
        assertThat(onlooker.inspection().status().unownedShards()).isEqualTo(64);
        send(message("never cascaded", Duration.ofHours(5)));
        engine.step();
        assertThat(engine.inspection().status().ownShards()).isEqualTo(64);
        assertThat(onlooker.inspection().status())
                .returns(0, WheelStatus::ownShards)
                .returns(0, WheelStatus::unownedShards);

        clock.advance(Duration.ofHours(6));

        WheelStatus status = onlooker.inspection().status();
        assertThat(status.unownedShards()).isEqualTo(64);
        assertThat(status.instances()).singleElement().returns(false, WheelStatus.InstanceStatus::alive);
        assertThat(status.overdueAge(Flow.FREE::equals)).hasHours(1);
    }

    @Test
    void aTimelineCountsEachMessageInItsPeriod() {
        List.of(Duration.ZERO, DAY.minusMillis(1), DAY, DAY.multipliedBy(3).minusMillis(1), DAY.multipliedBy(3))
                .forEach(delay -> send(message("m", delay)));
        sendAll(600, i -> message(OTHER, "one busy key", Duration.ofMinutes(30)).key("k"));

        assertThat(engine.inspection().timeline(clock.instant(), DAY, 3))
                .isEqualTo(new Timeline(clock.instant(), DAY, List.of(602L, 1L, 1L), Accuracy.EXACT));
        clock.advance(Duration.ofHours(1));
        assertThat(engine.inspection()
                        .timeline(clock.instant().minus(Duration.ofHours(1)), DAY, 3)
                        .counts())
                .containsExactly(1L, 1L, 1L);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> engine.inspection().timeline(clock.instant(), DAY, 201))
                .withMessageContaining("1 to 200 bars");
    }

    @Test
    void pagesListEveryMessageOnceInDueOrder() {
        Random random = new Random(8);
        List<Receipt> sent = new ArrayList<>(sendAll(
                400,
                i -> message(
                                i % 2 == 0 ? ORDERS : OTHER,
                                "m",
                                LEVELS.get(random.nextInt(4)).plusSeconds(random.nextInt(2)))
                        .key(i % 8 == 0 ? null : "one busy key")));
        Receipt movedAndBack = sent.get(0);
        scheduler.reschedule(movedAndBack.id(), Due.after(DAY), null);
        scheduler.reschedule(movedAndBack.id(), Due.at(movedAndBack.due()), null);
        scheduler.cancel(sent.remove(1).id());
        sent.sort(Comparator.comparing(Receipt::due)
                .thenComparing(receipt -> receipt.id().toString()));
        Instant from = clock.instant().plus(LEVELS.get(1));
        Instant before = clock.instant().plus(LEVELS.get(2)).plus(SECOND);

        assertThat(all(MessageQuery.ALL, 70))
                .containsExactlyElementsOf(sent.stream().map(Receipt::id).toList());
        assertThat(all(MessageQuery.ALL.withTo(OTHER).withDue(from, before), 1_000))
                .isNotEmpty()
                .containsExactlyElementsOf(sent.stream()
                        .filter(receipt ->
                                !receipt.due().isBefore(from) && receipt.due().isBefore(before))
                        .map(Receipt::id)
                        .filter(id -> scheduler.find(id).orElseThrow().to().equals(OTHER))
                        .toList());
    }

    @Test
    void aSearchByIdNameOrTagFindsMessagesInAnyState() {
        String text = "'; DROP TABLE delay_message; -- %";
        outbox.answer = message -> PublishResult.rejected("too large");
        DelayId parked = send(message("old", SECOND).name(text).tag(text)).id();
        advance(SECOND);
        DelayId pending = send(message("new", DAY).name(text).tag(text)).id();
        List<DelayId> others = sendAll(450, i -> message(OTHER, "m", DAY).tag(text)).stream()
                .map(Receipt::id)
                .toList();

        assertThat(all(MessageQuery.ALL.withId(parked), 1)).containsExactly(parked);
        assertThat(all(MessageQuery.ALL.withId(parked).withTo(OTHER), 1)).isEmpty();
        assertThat(all(MessageQuery.ALL.withName(text), 1)).containsExactly(pending, parked);
        assertThat(all(MessageQuery.ALL.withTag(text).withTo(ORDERS), 1)).containsExactly(parked, pending);
        assertThat(all(MessageQuery.ALL.withTag(text).withTo(OTHER), 300)).isEqualTo(others);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> engine.inspection().search(MessageQuery.ALL, "page 2", 10))
                .withMessageContaining("'page 2' is not a cursor");
    }

    @Test
    @Tag("ci")
    void aLargeWheelIsSampledAndNeverReadWhole() throws SQLException {
        int size = 30_000;
        List<Receipt> sent = sendAll(size, i -> message("m", DAY.multipliedBy(i % 6 == 0 ? 20 : 10)));
        Receipt deep = sent.get(size - 2_001);
        String deepCursor = deep.due().toEpochMilli() + "_" + deep.id();

        try (ReadMeter meter = new ReadMeter(database, pool)) {
            Inspection inspection = SmallBudget.inspection(meter.dataSource, clock);
            meter.assertReadsFewerThan(size * 4 / 5, () -> {
                Count days = inspection.status().levels().get(3).pending();
                assertThat(days.accuracy()).isEqualTo(Accuracy.ESTIMATED);
                assertThat(days.value()).isGreaterThan(10_000);
            });
            // MySQL counts each row three times here: in the index, in the derived table and in the grouping.
            meter.assertReadsFewerThan(size / 2, () -> {
                Timeline timeline = inspection.timeline(clock.instant(), DAY.multipliedBy(15), 2);
                assertThat(timeline.accuracy()).isEqualTo(Accuracy.ESTIMATED);
                assertThat(timeline.counts().get(0)).isCloseTo(25_000, Percentage.withPercentage(15));
                assertThat(timeline.counts().get(1)).isCloseTo(5_000, Percentage.withPercentage(35));
            });
            meter.assertReadsFewerThan(
                    size / 2,
                    () -> assertThat(inspection
                                    .search(MessageQuery.ALL, deepCursor, 20)
                                    .messages())
                            .hasSize(20)
                            .first()
                            .returns(sent.get(size - 2_000).id(), StoredMessage::id));
        }
    }

    @Test
    void aCountThatIsCutShortSaysSo() {
        sendAll(SmallBudget.ROWS + 200, i -> message("m", SECOND).key("busy " + i % 2));
        clock.advance(DAY);

        Count overdue = SmallBudget.inspection(pool, clock).overdue().get(ORDERS);

        assertThat(overdue.accuracy()).isEqualTo(Accuracy.AT_LEAST);
        assertThat(overdue.value())
                .as("half of the budget, and a glance at the other shard")
                .isEqualTo(1_508L);
    }

    private List<DelayId> all(MessageQuery query, int size) {
        List<DelayId> ids = new ArrayList<>();
        String cursor = null;
        do {
            Page page = engine.inspection().search(query, cursor, size);
            assertThat(page.messages()).hasSizeLessThanOrEqualTo(size);
            page.messages().forEach(message -> ids.add(message.id()));
            cursor = page.next();
        } while (cursor != null);
        return ids;
    }

    private static Count exactly(long value) {
        return new Count(value, Accuracy.EXACT);
    }
}
