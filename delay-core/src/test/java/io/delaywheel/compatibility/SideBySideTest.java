package io.delaywheel.compatibility;

import static io.delaywheel.compatibility.Instance.ORDERS;
import static io.delaywheel.compatibility.Instance.message;
import static io.delaywheel.compatibility.Instance.payload;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.delaywheel.BulkChange;
import io.delaywheel.CancelOutcome;
import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Due;
import io.delaywheel.IfPending;
import io.delaywheel.Payload;
import io.delaywheel.PayloadSchema;
import io.delaywheel.Receipt;
import io.delaywheel.TagCancellation;
import io.delaywheel.spi.Adoption;
import io.delaywheel.spi.Delivery;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The release and the checkout run on one database, and each works on the other's messages. */
class SideBySideTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Duration MILLI = Duration.ofMillis(1);

    @EachWay
    void theOthersMessageIsDeliveredAtItsDueTime(SharedWheel wheel) {
        DelayId id = wheel.first().send(message("a", HOUR));

        wheel.second().advance(HOUR.minus(MILLI));
        assertThat(wheel.second().outbox.published).isEmpty();

        wheel.second().advance(MILLI);
        assertThat(wheel.second().outbox.published).extracting(Delivery::id).containsExactly(id);
    }

    @EachWay
    void theOthersMessageIsDeliveredWithAllItsParts(SharedWheel wheel) {
        DelayedMessage sent = withAllParts();
        Receipt receipt = wheel.first().scheduler.schedule(sent);

        wheel.second().advance(MINUTE);

        assertThat(wheel.second().outbox.published)
                .extracting(
                        Delivery::due,
                        Delivery::to,
                        Delivery::name,
                        Delivery::tag,
                        Delivery::payload,
                        Delivery::metadata)
                .containsExactly(tuple(receipt.due(), ORDERS, "name", "tag", sent.payload(), sent.metadata()));
    }

    @EachWay
    void bothFindTheSameMessage(SharedWheel wheel) {
        DelayId id = wheel.first().scheduler.schedule(withAllParts()).id();

        assertThat(wheel.second().scheduler.find("name"))
                .isPresent()
                .isEqualTo(wheel.first().scheduler.find(id));
    }

    private static DelayedMessage withAllParts() {
        PayloadSchema schema = new PayloadSchema("JSON", "Order", "{}".getBytes(UTF_8), Map.of("a", "b"));
        return DelayedMessage.builder(ORDERS, Due.after(MINUTE), new Payload(new byte[] {0, -1}, schema))
                .keyBytes(new byte[] {1, 2})
                .orderingKey(new byte[] {3})
                .eventTime(Instant.ofEpochMilli(4))
                .property("colour", "grün")
                .name("name")
                .tag("tag")
                .expires(HOUR)
                .build();
    }

    @EachWay
    void theOthersMessageIsCancelledById(SharedWheel wheel) {
        DelayId id = wheel.first().send(message("a", HOUR));

        assertThat(wheel.second().scheduler.cancel(id)).isEqualTo(CancelOutcome.CANCELLED);

        assertNothingComes(wheel);
    }

    @EachWay
    void theOthersMessageIsCancelledByName(SharedWheel wheel) {
        wheel.first().send(message("a", HOUR).name("Größe 1"));

        assertThat(wheel.second().scheduler.cancel("Größe 1")).isEqualTo(CancelOutcome.CANCELLED);

        assertNothingComes(wheel);
    }

    @EachWay
    void theMessagesOfBothAreCancelledByTag(SharedWheel wheel) {
        wheel.first().send(message("a", HOUR).tag("customer"));
        wheel.second().send(message("b", MINUTE).tag("customer"));

        assertThat(wheel.second().scheduler.cancelTag("customer")).isEqualTo(new TagCancellation(2, 0));

        assertNothingComes(wheel);
    }

    private static void assertNothingComes(SharedWheel wheel) {
        wheel.first().advance(HOUR);
        assertThat(wheel.first().outbox.published).isEmpty();
        assertThat(wheel.rows()).isZero();
    }

    @EachWay
    void aMessageThatTheOtherIsPublishingIsTooLateToCancel(SharedWheel wheel) {
        DelayId id = wheel.first().send(message("a", Duration.ZERO));
        wheel.first().publishUnanswered();

        assertThat(wheel.second().scheduler.cancel(id)).isEqualTo(CancelOutcome.TOO_LATE);
    }

    @EachWay
    void theOthersMessageIsMovedEarlierWithANewPayload(SharedWheel wheel) {
        DelayId id = wheel.first().send(message("old", Duration.ofDays(400)));

        wheel.second().scheduler.reschedule(id, Due.after(MINUTE), payload("new"));

        wheel.first().advance(MINUTE);
        assertThat(wheel.first().outbox.texts()).containsExactly("new");
        assertThat(wheel.rows()).isZero();
    }

    @EachWay
    void theOthersMessageIsMovedLaterByName(SharedWheel wheel) {
        wheel.first().send(message("a", MINUTE).name("name"));
        wheel.first().engine.step();

        wheel.second().scheduler.reschedule("name", Due.after(HOUR), null);

        wheel.first().advance(HOUR.minus(MILLI));
        assertThat(wheel.first().outbox.published).isEmpty();
        wheel.first().advance(MILLI);
        assertThat(wheel.first().outbox.texts()).containsExactly("a");
    }

    @EachWay
    void aSendThatIsRepeatedOnTheOtherVersionIsKnownAsEqual(SharedWheel wheel) {
        DelayId id = wheel.first().scheduler.schedule(withAllParts()).id();

        Receipt again = wheel.second().scheduler.schedule(withAllParts());

        assertThat(again).extracting(Receipt::id, Receipt::outcome).containsExactly(id, Receipt.Outcome.KEPT);
    }

    @EachWay
    void theOthersMessageIsReplacedWithinItsLongestWait(SharedWheel wheel) {
        wheel.first()
                .send(message("old", MINUTE)
                        .name("name")
                        .ifPending(IfPending.REPLACE)
                        .longestWait(HOUR));
        wheel.first().advance(MINUTE.minus(MILLI));

        wheel.second()
                .send(message("new", HOUR)
                        .name("name")
                        .ifPending(IfPending.REPLACE)
                        .longestWait(HOUR));

        wheel.first().advance(HOUR.minus(MINUTE).plus(MILLI));
        assertThat(wheel.first().outbox.texts()).containsExactly("new");
    }

    @EachWay
    void theOthersMessageExpires(SharedWheel wheel) {
        wheel.first().send(message("stale", MINUTE).expires(MINUTE));
        wheel.first().send(message("fresh", HOUR).expires(MINUTE));

        wheel.second().advance(HOUR);

        assertThat(wheel.second().outbox.texts()).containsExactly("fresh");
    }

    @EachWay
    void aPauseHoldsForTheOther(SharedWheel wheel) {
        wheel.first().operations.pause(ORDERS);
        wheel.second().send(message("a", MINUTE));

        wheel.second().advance(MINUTE);
        assertThat(wheel.second().outbox.published).isEmpty();

        wheel.first().operations.resume(ORDERS);
        wheel.second().advance(MINUTE);
        assertThat(wheel.second().outbox.texts()).containsExactly("a");
    }

    @EachWay
    void aMessageThatTheOtherAdoptedIsNotAdoptedAgain(SharedWheel wheel) {
        List<Adoption> entry = List.of(new Adoption(
                DelayId.of("7:41:-1"),
                new Adoption.Position(7, 41),
                message("a", HOUR).build()));

        assertThat(wheel.first().engine.adopter().adopt(ORDERS.topic(), entry)).isOne();
        assertThat(wheel.second().engine.adopter().adopt(ORDERS.topic(), entry)).isZero();
    }

    @EachWay
    void bothTakeHalfOfTheShards(SharedWheel wheel) {
        shareShards(wheel);

        assertThat(wheel.second().engine.inspection().status().instances())
                .extracting(instance -> instance.shards().size())
                .containsExactly(32, 32);
    }

    @EachWay
    void eachKeyLeavesInOrderFromOneInstanceWhoeverSentIt(SharedWheel wheel) {
        shareShards(wheel);
        List<String> keys =
                IntStream.range(0, 12).mapToObj(number -> "key-" + number).toList();
        wheel.first()
                .scheduler
                .scheduleAll(keys.stream()
                        .map(key ->
                                message("later", MILLI.multipliedBy(2)).key(key).build())
                        .toList());
        wheel.second()
                .scheduler
                .scheduleAll(keys.stream()
                        .map(key -> message("sooner", MILLI).key(key).build())
                        .toList());

        wheel.first().advance(MILLI.multipliedBy(2));
        wheel.second().engine.step();

        assertThat(List.of(wheel.first(), wheel.second()))
                .allSatisfy(instance -> assertThat(payloadsByKey(instance))
                        .isNotEmpty()
                        .allSatisfy((key, payloads) ->
                                assertThat(payloads).containsExactly(payload("sooner"), payload("later"))));
        assertThat(wheel.rows()).isZero();
    }

    private static void shareShards(SharedWheel wheel) {
        for (int round = 0; round < 3; round++) {
            wheel.first().engine.step();
            wheel.second().engine.step();
        }
    }

    private static Map<String, List<Payload>> payloadsByKey(Instance instance) {
        return instance.outbox.published.stream()
                .collect(Collectors.groupingBy(
                        message -> message.metadata().key(),
                        Collectors.mapping(Delivery::payload, Collectors.toList())));
    }

    @EachWay
    void aRedirectTakesAMessageWhosePublishIsUnderWayInExactlyOnceMode(SharedWheel wheel) {
        Instance deliverer = wheel.first();
        DelayId id = deliverer.send(Instance.message(Instance.ONCE, "under way", Duration.ZERO));
        deliverer.send(Instance.message(Instance.ONCE, "pending", Duration.ofHours(1)));
        deliverer.publishUnanswered();

        wheel.change(new BulkChange.Redirect(Instance.ONCE, Instance.ORDERS));
        deliverer.outbox.answered.complete(null);
        deliverer.advance(Duration.ofMinutes(1));
        deliverer.advance(Duration.ofHours(1));
        deliverer.advance(Duration.ofMinutes(1));

        assertThat(deliverer.outbox.texts()).containsExactly("under way", "under way", "pending");
        assertThat(deliverer.outbox.published.get(1))
                .extracting(Delivery::id, Delivery::to)
                .containsExactly(id, Instance.ORDERS);
        assertThat(wheel.rows()).isZero();
    }
}
