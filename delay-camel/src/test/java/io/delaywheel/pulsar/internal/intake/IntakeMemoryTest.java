package io.delaywheel.pulsar.internal.intake;

import static io.delaywheel.pulsar.internal.intake.Rig.eventually;
import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.delaywheel.Destination;
import io.delaywheel.pulsar.intake.Intake;
import io.delaywheel.pulsar.intake.IntakeState;
import io.delaywheel.spi.Adopter;
import io.delaywheel.spi.Adoption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.ProducerBuilder;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.common.policies.data.BacklogQuota;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
@Tag("ci")
class IntakeMemoryTest {

    private static final int LIMIT = 1 << 20;

    private final Rig rig = new Rig(Rig.filteredBroker());
    private final Destination topic = Destination.of(rig.topic);
    private final Destination target = Destination.of(rig.topic + "-target");

    @AfterEach
    void close() {
        rig.close();
    }

    private ProducerBuilder<byte[]> producers() {
        return rig.client.newProducer().topic(rig.topic).enableBatching(false).blockIfQueueFull(true);
    }

    private static MessageId sendForLater(Producer<byte[]> producer, int bytes) throws PulsarClientException {
        return producer.newMessage()
                .value(new byte[bytes])
                .deliverAfter(1, HOURS)
                .send();
    }

    private Intake startInbox() {
        return rig.start(intake -> intake.inbox(topic, target).maxMemoryBytes(LIMIT));
    }

    /** With four partitions, not even one message of each fits. */
    @ParameterizedTest
    @CsvSource({"filter, 0", "filter, 4", "inbox, 4"})
    void aBacklogLargerThanTheLimitIsStoredWholeInOrderAndInSmallBatches(String way, int partitions) throws Exception {
        if (partitions > 0) {
            rig.admin.topics().createPartitionedTopic(rig.topic, partitions);
        }
        UnaryOperator<Intake.Builder> settings = intake ->
                (way.equals("filter") ? intake.topic(topic) : intake.inbox(topic, target)).maxMemoryBytes(LIMIT);
        rig.start(settings).close();
        Producer<byte[]> producer = producers().create();
        List<MessageId> sent = new ArrayList<>();
        for (int i = 0; i < 24; i++) {
            sent.add(sendForLater(producer, 200_000));
        }
        List<Integer> batchSizes = new CopyOnWriteArrayList<>();
        Map<Object, List<Adoption.Position>> positions = new ConcurrentHashMap<>();
        Adopter watching = rig.intercepting("adopt", (args, adopt) -> {
            List<?> batch = (List<?>) args[1];
            batchSizes.add(batch.size());
            batch.forEach(one -> positions
                    .computeIfAbsent(args[0], partition -> new CopyOnWriteArrayList<>())
                    .add(((Adoption) one).position()));
            return adopt.getAsInt();
        });

        rig.start(watching, settings);

        eventually().until(() -> rig.stored.get() == sent.size());
        assertThat(sent).allMatch(rig::isStored);
        assertThat(batchSizes).containsOnly(1);
        assertThat(positions.values())
                .allSatisfy(stored ->
                        assertThat(stored.stream().distinct().toList()).isSortedAccordingTo(Positions.ORDER));
    }

    @Test
    void theQueueShrinksForLargeMessagesAndGrowsAgainForSmallOnes() throws Exception {
        rig.admin.topics().createSubscription(rig.topic, InboxTopic.SUBSCRIPTION, MessageId.earliest);
        Producer<byte[]> producer = producers().create();
        for (int i = 0; i < 20; i++) {
            sendForLater(producer, 200_000);
        }
        startInbox();
        eventually().until(() -> rig.stored.get() == 20);
        assertThat(permits()).isLessThanOrEqualTo(1);

        for (int i = 0; i < 2100; i++) {
            var unused = producer.newMessage()
                    .value(new byte[1])
                    .deliverAfter(1, HOURS)
                    .sendAsync();
        }

        eventually().until(rig.stored::get, stored -> stored == 2120);
        eventually().ignoreExceptions().until(this::permits, permits -> permits > 50);
    }

    private int permits() throws Exception {
        return rig.stats(InboxTopic.SUBSCRIPTION).getConsumers().get(0).getAvailablePermits();
    }

    @Test
    void aChunkedMessageOverTheLimitWaitsWithAReasonUntilThatIsRaised() throws Exception {
        Intake intake = startInbox();
        Consumer<byte[]> watcher = rig.client
                .newConsumer()
                .topic(target.topic())
                .subscriptionName("app")
                .subscribe();
        Producer<byte[]> producer =
                producers().enableChunking(true).chunkMaxMessageSize(100_000).create();
        sendForLater(producer, 2 * LIMIT);
        sendForLater(producer, LIMIT - 1);

        assertThat(Rig.next(watcher).size()).isEqualTo(LIMIT - 1);
        assertThat(Rig.awaitState(intake, IntakeState.FAILING).reason())
                .contains("2.0 MB in chunks", "1.0 MB at most", "delay.intake.max-memory-size");

        intake.close();
        rig.start(raised -> raised.inbox(topic, target).maxMemoryBytes(2 * LIMIT));
        assertThat(Rig.next(watcher).size()).isEqualTo(2 * LIMIT);
    }

    @Test
    void theWaitForATargetOverItsBacklogQuotaEndsWithAReason() throws Exception {
        Consumer<byte[]> source =
                rig.client.newConsumer().topic(rig.topic).subscriptionName("s").subscribe();
        producers().create().send(new byte[1]);
        List<Message<byte[]>> parts = List.of(Rig.next(source));
        rig.admin.topics().createSubscription(target.topic(), "idle", MessageId.earliest);
        try (Producer<byte[]> filling =
                rig.client.newProducer().topic(target.topic()).create()) {
            filling.send(new byte[20_000]);
        }
        rig.admin
                .namespaces()
                .setBacklogQuota(
                        rig.namespace,
                        BacklogQuota.builder()
                                .limitSize(10_000)
                                .retentionPolicy(BacklogQuota.RetentionPolicy.producer_request_hold)
                                .build());

        eventually().untilAsserted(() -> {
            try (NativeDelayForwarder forwarder = new NativeDelayForwarder(() -> rig.client, Duration.ofSeconds(1))) {
                assertThatExceptionOfType(PulsarClientException.class)
                        .isThrownBy(() -> forwarder.forward(parts, target, null))
                        .withMessageContainingAll("within 1 s", "backlog quota");
            }
        });
    }
}
