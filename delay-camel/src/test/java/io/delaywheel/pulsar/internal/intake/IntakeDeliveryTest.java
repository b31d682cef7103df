package io.delaywheel.pulsar.internal.intake;

import static io.delaywheel.pulsar.internal.intake.Rig.eventually;
import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.Destination;
import io.delaywheel.pulsar.intake.Intake;
import io.delaywheel.pulsar.intake.OriginalId;
import io.delaywheel.spi.Adopter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pulsar.client.api.CompressionType;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SubscriptionType;
import org.apache.pulsar.client.impl.MessageIdImpl;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What unchanged producers and consumers see on a broker with the filter. */
@Tag("ci")
class IntakeDeliveryTest {

    private final Rig rig = new Rig(Rig.filteredBroker());

    @AfterEach
    void close() throws Exception {
        rig.close();
    }

    @Test
    void everySubscriptionTypeGetsEachMessageOnceAndNeverEarlyUnderItsOriginalId() throws Exception {
        rig.admin.topics().createPartitionedTopic(rig.topic, 2);
        rig.start(intake -> intake.topic(Destination.of(rig.topic)).threshold(Duration.ZERO));
        List<Consumer<String>> consumers = new ArrayList<>();
        for (SubscriptionType type : SubscriptionType.values()) {
            consumers.add(rig.subscribe(type.name(), type));
        }
        rig.producer();
        Map<String, MessageId> ids = new HashMap<>();
        Map<String, Long> dues = new HashMap<>();
        for (int i = 0; i < 20; i++) {
            String value = "order " + i;
            dues.put(value, System.currentTimeMillis() + 2_500);
            ids.put(
                    value,
                    rig.producer()
                            .newMessage()
                            .key(value)
                            .value(value)
                            .deliverAt(dues.get(value))
                            .send());
        }

        for (Consumer<String> consumer : consumers) {
            Map<String, MessageId> received = new HashMap<>();
            for (int i = 0; i < ids.size(); i++) {
                Message<String> message = Rig.next(consumer);
                MessageId sent = ids.get(message.getValue());
                assertThat(message.getPublishTime()).isGreaterThanOrEqualTo(dues.get(message.getValue()));
                assertThat(message.getProperty("DELAY_ID")).isEqualTo(sent.toString());
                assertThat(message.getTopicName()).endsWith("-partition-" + ((MessageIdAdv) sent).getPartitionIndex());
                received.put(message.getValue(), OriginalId.of(message));
                consumer.acknowledge(message);
            }
            assertThat(received).isEqualTo(ids);
        }
        // With no backlog left, nothing can come a second time.
        eventually()
                .untilAsserted(() -> assertThat(rig.admin
                                .topics()
                                .getPartitionedStats(rig.topic, false)
                                .getSubscriptions()
                                .values())
                        .hasSize(5)
                        .allMatch(subscription -> subscription.getMsgBacklog() == 0));
        assertThat(rig.stored).hasValue(20);
    }

    @Test
    void shortDelaysAndUndelayedMessagesStayWithPulsar() throws Exception {
        rig.start();
        Consumer<String> watcher = rig.watch("app");
        MessageId now = rig.producer().send("now");
        rig.send("soon", Duration.ofSeconds(59));
        MessageId later = rig.sendForLater("later");

        assertThat(OriginalId.of(Rig.next(watcher))).isEqualTo(now);
        assertThat(rig.shown(watcher)).containsExactly("soon");
        rig.awaitIntake();
        assertThat(rig.isStored(later)).isTrue();
        assertThat(rig.stored).hasValue(1);
    }

    @Test
    void pendingMessagesLeaveNoHolesAndNoDelayIndex() throws Exception {
        rig.start();
        Consumer<String> shared = rig.subscribe("app", SubscriptionType.Shared);
        for (int i = 0; i < 50; i++) {
            rig.sendForLater("later");
            assertThat(rig.shown(shared)).isEmpty();
        }

        eventually().until(() -> rig.stats("app").getMsgBacklog() == 0);
        assertThat(rig.stats("app").getNonContiguousDeletedMessagesRanges()).isZero();
        assertThat(rig.stats("app").getMsgDelayed()).isZero();
        eventually().until(() -> rig.stored.get() == 50);
    }

    @Test
    void whatTheWheelCannotHoldStaysWithPulsarAndBlocksNothing() throws Exception {
        rig.start(intake -> intake.topic(Destination.of(rig.topic)).maxMessageBytes(10_000));
        Keys keys = new Keys();
        Consumer<String> watcher = rig.client
                .newConsumer(Schema.STRING)
                .topic(rig.topic)
                .subscriptionName("app")
                .cryptoKeyReader(keys)
                .subscribe();
        var producers = rig.client.newProducer(Schema.STRING).topic(rig.topic).enableBatching(false);
        String large = "x".repeat(20_000);
        String chunked = "y".repeat(3_000);

        producers
                .clone()
                .addEncryptionKey("k")
                .cryptoKeyReader(keys)
                .create()
                .newMessage()
                .value("secret")
                .deliverAfter(1, HOURS)
                .send();
        producers
                .clone()
                .compressionType(CompressionType.ZLIB)
                .create()
                .newMessage()
                .value(large)
                .deliverAfter(1, HOURS)
                .send();
        producers
                .clone()
                .enableChunking(true)
                .chunkMaxMessageSize(1_000)
                .create()
                .newMessage()
                .value(chunked)
                .deliverAfter(1, HOURS)
                .send();
        rig.send("far", Duration.ofDays(40_000));
        MessageId plain = rig.sendForLater("plain");

        assertThat(rig.shown(watcher)).containsExactly("secret", large, chunked, "far");
        rig.awaitIntake();
        assertThat(rig.isStored(plain)).isTrue();
        assertThat(rig.stored).hasValue(1);
        assertThat(rig.forwarded).hasValue(0);
    }

    @Test
    void instancesShareTheWorkByPartition() throws Exception {
        rig.admin.topics().createPartitionedTopic(rig.topic, 2);
        List<Set<Object>> partitionsOf = List.of(ConcurrentHashMap.newKeySet(), ConcurrentHashMap.newKeySet());
        for (Set<Object> partitions : partitionsOf) {
            Adopter recording = rig.intercepting("adopt", (args, adopt) -> {
                partitions.add(args[0]);
                return adopt.getAsInt();
            });
            rig.start(recording, intake -> intake.topic(Destination.of(rig.topic)));
        }
        for (int i = 0; i < 20; i++) {
            rig.producer()
                    .newMessage()
                    .key("key " + i)
                    .value("later")
                    .deliverAfter(1, HOURS)
                    .send();
        }

        eventually().until(() -> rig.stored.get() == 20);
        assertThat(partitionsOf.get(0)).hasSize(1).doesNotContainAnyElementsOf(partitionsOf.get(1));
    }

    @Test
    void aPartitionAddedLaterKeepsARecordOfItsOwn() throws Exception {
        rig.admin.topics().createPartitionedTopic(rig.topic, 1);
        Intake intake = rig.start();
        rig.sendForLater("first");
        eventually().until(() -> rig.stored.get() == 1);
        intake.close();

        rig.admin.topics().updatePartitionedTopic(rig.topic, 2);
        MessageId added = rig.client
                .newProducer(Schema.STRING)
                .topic(rig.topic + "-partition-1")
                .create()
                .newMessage()
                .value("second")
                .deliverAfter(1, HOURS)
                .send();
        rig.start();

        eventually().until(() -> rig.stored.get() == 2);
        // A producer that names a partition is not told its number.
        MessageIdAdv entry = (MessageIdAdv) added;
        assertThat(entry.getPartitionIndex()).isEqualTo(-1);
        assertThat(rig.isStored(new MessageIdImpl(entry.getLedgerId(), entry.getEntryId(), 1)))
                .isTrue();
    }
}
