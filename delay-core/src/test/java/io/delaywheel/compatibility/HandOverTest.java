package io.delaywheel.compatibility;

import static io.delaywheel.compatibility.Instance.ONCE;
import static io.delaywheel.compatibility.Instance.ORDERS;
import static io.delaywheel.compatibility.Instance.message;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.delaywheel.DelayId;
import io.delaywheel.EngineSettings;
import io.delaywheel.Operations;
import io.delaywheel.Page;
import io.delaywheel.StoredMessage;
import io.delaywheel.spi.Delivery;
import java.time.Duration;
import java.util.List;

/** One version ends and leaves its work to the other: an upgrade one way, and a rollback the other. */
class HandOverTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);

    @EachWay
    void bothRestartOnTablesThatOneMadeAndTheOtherMigrated(SharedWheel wheel) {
        wheel.withoutTables();
        Instance maker = wheel.startFirst();
        maker.send(message("before", MINUTE));
        wheel.startSecond().send(message("from the other", MINUTE.plusSeconds(1)));
        maker.send(message("after", MINUTE.plusSeconds(2)));
        maker.engine.close();

        wheel.startSecond().send(message("from its restart", MINUTE.plusSeconds(3)));
        Instance restarted = wheel.startFirst();
        restarted.advance(MINUTE.plusSeconds(3));

        assertThat(restarted.outbox.texts())
                .containsExactlyInAnyOrder("before", "from the other", "after", "from its restart");
    }

    @EachWay
    void pendingMessagesOfEveryLevelAreDelivered(SharedWheel wheel) {
        List<Duration> delays = List.of(MINUTE, Duration.ofMinutes(30), Duration.ofHours(20), Duration.ofDays(400));
        delays.forEach(
                delay -> wheel.first().send(message(delay.toString(), delay).key("key")));
        wheel.first().advance(Duration.ofSeconds(59));

        Instance heir = wheel.handOver();
        heir.advance(Duration.ofDays(400));

        assertThat(heir.outbox.texts())
                .isEqualTo(delays.stream().map(Duration::toString).toList());
        assertThat(wheel.rows()).isZero();
    }

    @EachWay
    void namesAndTagsStillLeadToTheirMessages(SharedWheel wheel) {
        DelayId id = wheel.first()
                .send(message("a", Duration.ofMinutes(30)).name("name").tag("tag"));
        wheel.first().advance(Duration.ofMinutes(29));

        Instance heir = wheel.handOver();

        assertThat(heir.scheduler.find("name")).map(StoredMessage::id).hasValue(id);
        assertThat(heir.scheduler.listTag("tag", null, 10).messages())
                .extracting(StoredMessage::id)
                .containsExactly(id);
    }

    @EachWay
    void aParkedMessageIsListedWithItsReason(SharedWheel wheel) {
        DelayId id = wheel.first().park("a");

        Page parked = wheel.handOver().operations.listParked(ORDERS, null, 10);

        assertThat(parked.messages())
                .extracting(StoredMessage::id, StoredMessage::parkReason)
                .containsExactly(tuple(id, "planted"));
    }

    @EachWay
    void aParkedMessageLeavesOnlyWhenItIsRetried(SharedWheel wheel) {
        DelayId id = wheel.first().park("a");
        Instance heir = wheel.handOver();

        heir.advance(MINUTE);
        assertThat(heir.outbox.published).isEmpty();

        heir.operations.retryParked(id, Operations.Overtaken.SKIP_KEYED);
        heir.advance(MINUTE);
        assertThat(heir.outbox.texts()).containsExactly("a");
    }

    @EachWay
    void theClaimOfAnInstanceThatDiedIsRepeatedAfterItsLease(SharedWheel wheel) {
        DelayId id = wheel.first().send(message("a", Duration.ZERO));
        wheel.first().publishUnanswered();
        wheel.second().engine.step();
        assertThat(wheel.second().outbox.published).isEmpty();

        wheel.second().advance(EngineSettings.DEFAULTS.lease());

        assertThat(wheel.second().outbox.published)
                .extracting(Delivery::id, Delivery::repeat)
                .containsExactly(tuple(id, true));
    }

    @EachWay
    void anUnansweredExactlyOncePublishIsReplayedWithItsStamp(SharedWheel wheel) {
        wheel.first().send(message(ONCE, "answered", Duration.ZERO).key("key"));
        wheel.first().engine.step();
        wheel.first().send(message(ONCE, "unanswered", Duration.ZERO).key("key"));
        wheel.first().publishUnanswered();
        Delivery.Stamp sent = wheel.first().outbox.published.get(1).stamp();

        Instance heir = wheel.handOver();
        heir.advance(MINUTE);

        assertThat(heir.outbox.published)
                .extracting(Delivery::stamp)
                .containsExactly(new Delivery.Stamp(sent.producer(), sent.partition(), sent.sequence(), true));
    }

    @EachWay
    void anExactlyOnceSequenceGoesOnUnderTheSameProducerName(SharedWheel wheel) {
        wheel.first().send(message(ONCE, "now", Duration.ZERO).key("key"));
        wheel.first().send(message(ONCE, "later", MINUTE).key("key"));
        wheel.first().engine.step();
        Delivery.Stamp last = wheel.first().outbox.published.get(0).stamp();

        Instance heir = wheel.handOver();
        heir.advance(MINUTE);

        assertThat(heir.outbox.published)
                .extracting(Delivery::stamp)
                .containsExactly(new Delivery.Stamp(last.producer(), last.partition(), last.sequence() + 1, false));
    }
}
