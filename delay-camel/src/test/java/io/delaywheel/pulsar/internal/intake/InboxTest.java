package io.delaywheel.pulsar.internal.intake;

import static io.delaywheel.pulsar.intake.TestIntakes.withGrace;
import static io.delaywheel.pulsar.internal.intake.Rig.eventually;
import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.delaywheel.CancelOutcome;
import io.delaywheel.Destination;
import io.delaywheel.EngineSettings;
import io.delaywheel.pulsar.intake.Intake;
import io.delaywheel.pulsar.intake.IntakeState;
import io.delaywheel.pulsar.intake.OriginalId;
import io.delaywheel.spi.Adopter;
import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pulsar.client.api.CompressionType;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.ProducerBuilder;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An inbox on a broker with no plug-in. */
class InboxTest {

    private final Rig rig = new Rig(
            LocalBroker.shared(),
            EngineSettings.builder().maxMessageBytes(10_000).build());
    private final Destination inbox = Destination.of(rig.topic + "-later");
    private final Destination target = Destination.of(rig.topic);

    @AfterEach
    void close() throws Exception {
        rig.close();
    }

    private ProducerBuilder<String> producers() {
        return rig.client.newProducer(Schema.STRING).topic(inbox.topic());
    }

    private ProducerBuilder<String> chunking() {
        return producers().enableBatching(false).enableChunking(true).chunkMaxMessageSize(1_000);
    }

    private Consumer<String> decrypting(Keys keys) throws Exception {
        return rig.client
                .newConsumer(Schema.STRING)
                .topic(rig.topic)
                .subscriptionName("app")
                .cryptoKeyReader(keys)
                .subscribe();
    }

    @Test
    void aLargeMessageOfAnotherWheelIsDueSinceItWasSent() throws Exception {
        Consumer<String> watcher = rig.watch("app");
        rig.admin.topics().createSubscription(inbox.topic(), InboxTopic.SUBSCRIPTION, MessageId.earliest);
        Producer<String> producer = producers().create();
        producer.newMessage().key("k").value("small").send();
        producer.newMessage().key("k").value("large").deliverAt(1).send();

        rig.start(intake -> intake.inbox(inbox, target));

        assertThat(List.of(Rig.next(watcher).getValue(), Rig.next(watcher).getValue()))
                .containsExactly("small", "large");
    }

    @Test
    void messagesReachTheTargetWhenDueUnderTheirInboxIds() throws Exception {
        rig.admin.topics().createPartitionedTopic(inbox.topic(), 2);
        rig.admin.topics().createSubscription(inbox.topic(), InboxTopic.SUBSCRIPTION, MessageId.earliest);
        Consumer<String> watcher = rig.watch("app");
        Producer<String> producer =
                producers().batchingMaxPublishDelay(1, HOURS).create();
        List<CompletableFuture<MessageId>> batch = List.of(
                producer.newMessage().key("k").value("a").sendAsync(),
                producer.newMessage().key("k").value("b").sendAsync());
        producer.flush();
        MessageId cancelled =
                producer.newMessage().value("cancelled").deliverAfter(1, HOURS).send();
        rig.start(intake -> intake.inbox(inbox, target));
        assertThat(OriginalId.of(Rig.next(watcher))).isEqualTo(batch.get(0).get());
        assertThat(OriginalId.of(Rig.next(watcher))).isEqualTo(batch.get(1).get());

        long due = System.currentTimeMillis() + 700;
        MessageId soon = producer.newMessage().value("soon").deliverAt(due).send();
        Message<String> copy = Rig.next(watcher);

        assertThat(copy.getPublishTime()).isGreaterThanOrEqualTo(due);
        assertThat(copy.getProperty("DELAY_ID")).isEqualTo(soon.toString());
        eventually().until(() -> rig.isStored(cancelled));
        assertThat(rig.engine.scheduler().cancel(Rig.idOf(cancelled))).isEqualTo(CancelOutcome.CANCELLED);
        assertThat(rig.shown(watcher)).isEmpty();
    }

    @Test
    void aDelayedMessageDoesNotPassAnEarlierUndelayedOneInABacklog() throws Exception {
        rig.admin.topics().createSubscription(inbox.topic(), InboxTopic.SUBSCRIPTION, MessageId.earliest);
        Consumer<String> watcher = rig.watch("app");
        Producer<String> producer = producers().create();
        producer.newMessage().key("k").value("old").send();
        long due = System.currentTimeMillis() + 1;
        producer.newMessage().key("k").value("new").deliverAt(due).send();
        eventually().until(() -> System.currentTimeMillis() > due);

        rig.start(intake -> intake.inbox(inbox, target));

        assertThat(Rig.next(watcher).getValue()).isEqualTo("old");
        assertThat(Rig.next(watcher).getValue()).isEqualTo("new");
    }

    @Test
    void whatTheWheelCannotHoldIsPassedOnWholeWithItsDelay() throws Exception {
        rig.start(intake -> intake.inbox(inbox, target));
        Keys keys = new Keys();
        Consumer<String> watcher = decrypting(keys);
        byte[] noise = new byte[15_000];
        new Random(6).nextBytes(noise);
        String large = Base64.getEncoder().encodeToString(noise);
        var compressing = producers().enableBatching(false).compressionType(CompressionType.ZLIB);
        var encrypting = compressing.clone().addEncryptionKey("k").cryptoKeyReader(keys);
        long due = System.currentTimeMillis() + 3_600_000;

        for (var kind : List.of(
                compressing,
                encrypting,
                compressing.clone().enableChunking(true).chunkMaxMessageSize(4_000),
                encrypting.clone().enableChunking(true).chunkMaxMessageSize(4_000))) {
            MessageId sent = kind.create()
                    .newMessage()
                    .key("k")
                    .property("a", "b")
                    .value(large)
                    .deliverAt(due)
                    .send();

            Message<String> copy = Rig.next(watcher);
            assertThat(copy.getValue()).isEqualTo(large);
            assertThat(copy.getKey()).isEqualTo("k");
            assertThat(copy.getProperty("a")).isEqualTo("b");
            assertThat(OriginalId.of(copy)).hasToString(sent.toString());
            assertThat(ClientInsides.entry(copy).deliverAtMs().orElseThrow()).isEqualTo(due);
        }
        producers().create().newMessage().value("far").deliverAt(Long.MAX_VALUE).send();
        assertThat(Rig.next(watcher).getValue()).isEqualTo("far");
        eventually().until(() -> backlog() == 0);
        assertThat(rig.forwarded).hasValue(5);
    }

    @Test
    void encryptedChunksWithNoKeyReachOnePartition() throws Exception {
        rig.admin.topics().createPartitionedTopic(rig.topic, 2);
        rig.start(intake -> intake.inbox(inbox, target));
        Keys keys = new Keys();
        Consumer<String> watcher = decrypting(keys);
        String large = "x".repeat(5_000);

        chunking().addEncryptionKey("k").cryptoKeyReader(keys).create().send(large);

        assertThat(Rig.next(watcher).getValue()).isEqualTo(large);
    }

    @Test
    void chunksOfTwoPartitionsAreNotMixedThoughTheyShareAUuid() throws Exception {
        rig.admin.topics().createPartitionedTopic(inbox.topic(), 2);
        Consumer<byte[]> chunks = new EntryUnpacker()
                .consumer(rig.client, inbox.topic(), OpaqueSchema.any())
                .subscriptionName("chunks")
                .subscribe();
        Producer<String> producer = chunking().producerName("one").create();
        producer.send("a".repeat(1_500));
        producer.send("b".repeat(1_500));
        List<Message<byte[]>> interleaved = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            interleaved.add(Rig.next(chunks));
        }
        interleaved.sort(
                Comparator.comparing(chunk -> ClientInsides.entry(chunk).chunk().number()));
        assertThat(interleaved)
                .extracting(chunk -> ClientInsides.entry(chunk).chunk().message())
                .containsOnly("one-0");

        InboxTopic source = new InboxTopic(
                target,
                new AdoptedIdPruner(rig.engine.adopter(), Duration.ZERO),
                Duration.ZERO,
                IntakeMemory.of(0).chunks());
        IntakeBatch batch = new IntakeBatch();
        interleaved.forEach(chunk -> source.sort(chunk, batch));

        assertThat(batch.toForward)
                .hasSize(2)
                .allSatisfy(parts -> assertThat(parts)
                        .extracting(Message::getTopicName)
                        .containsExactly(
                                parts.get(0).getTopicName(), parts.get(0).getTopicName()));
    }

    @Test
    void encryptedBatchesDoNotUseUpThePermits() throws Exception {
        rig.start(intake -> intake.inbox(inbox, target).batchSize(5));
        Keys keys = new Keys();
        Consumer<String> watcher = decrypting(keys);
        Producer<String> producer = producers()
                .addEncryptionKey("k")
                .cryptoKeyReader(keys)
                .batchingMaxPublishDelay(1, HOURS)
                .create();

        for (int round = 0; round < 5; round++) {
            for (int i = 0; i < 8; i++) {
                var unused = producer.sendAsync(round + "." + i);
            }
            producer.flush();
            for (int i = 0; i < 8; i++) {
                assertThat(Rig.next(watcher).getValue()).isEqualTo(round + "." + i);
            }
        }
    }

    @Test
    void aMessageThatTheTargetRefusesTooStaysInTheInboxAndBlocksNothing() throws Exception {
        rig.client.newProducer(Schema.INT32).topic(rig.topic).create();
        Intake intake = rig.start(settings -> settings.inbox(inbox, target));
        Producer<String> producer = producers().create();
        MessageId stuck = producer.newMessage()
                .value("x".repeat(20_000))
                .deliverAfter(1, HOURS)
                .send();
        MessageId next =
                producer.newMessage().value("next").deliverAfter(1, HOURS).send();

        assertThat(Rig.awaitState(intake, IntakeState.FAILING).reason()).contains(stuck.toString(), rig.topic);
        eventually().until(() -> rig.isStored(next) && backlog() == 1);
    }

    @Test
    @Tag("ci")
    void idsAreForgottenOnceTheBrokerHasDeletedTheirEntries() throws Exception {
        AtomicInteger forgotten = new AtomicInteger();
        AtomicInteger checks = new AtomicInteger();
        Adopter counting = rig.intercepting("forget", (args, forget) -> {
            int count = forget.getAsInt();
            forgotten.addAndGet(count);
            checks.incrementAndGet();
            return count;
        });
        rig.start(counting, settings -> withGrace(settings.inbox(inbox, target), Duration.ofMillis(100)));
        producers().create().newMessage().value("later").deliverAfter(1, HOURS).send();
        eventually().until(() -> backlog() == 0 && checks.get() >= 2);
        assertThat(forgotten).hasValue(0);

        rig.admin.topics().unload(inbox.topic());

        eventually().until(() -> {
            rig.admin.topics().trimTopic(inbox.topic());
            return forgotten.get() == 1;
        });
    }

    @Test
    void settingsThatCannotWorkAreRefusedAtOnce() {
        Intake.Builder builder =
                Intake.builder(() -> rig.client, rig.engine.adopter()).topic(target);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.release(target))
                .withMessageContaining("twice");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.topic(Destination.of("non-persistent://a/b/c")))
                .withMessageContaining("persistent topic");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.topic(Destination.of("a-partition-1")))
                .withMessageContaining("is a partition");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.threshold(Duration.ofSeconds(-1)))
                .withMessageContaining("threshold");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.batchSize(0))
                .withMessageContaining("batch size");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.inbox(inbox, inbox).build())
                .withMessageContaining("is an inbox itself");
    }

    private long backlog() throws Exception {
        return rig.admin
                .topics()
                .getStats(inbox.topic(), true)
                .getSubscriptions()
                .get(InboxTopic.SUBSCRIPTION)
                .getMsgBacklog();
    }
}
