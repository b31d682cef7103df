package io.delaywheel.pulsar.publish;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.delaywheel.Payload;
import io.delaywheel.spi.PublishResult;
import io.delaywheel.spi.PublishResult.Status;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.impl.PulsarClientImpl;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How messages are packed into the broker's entries, and the memory that this takes. */
class BatchingTest {

    @ParameterizedTest
    @CsvSource({"false, false", "true, false", "false, true", "true, true"})
    void keysShareAnEntryOnlyWhereThatIsAllowed(boolean exactlyOnce, boolean acrossKeys) throws Exception {
        try (Direct direct = new Direct(
                DestinationSettings.DEFAULTS.withExactlyOnce(exactlyOnce).withBatchAcrossKeys(acrossKeys))) {
            direct.retain();
            direct.connect(direct.to);

            assertThat(direct.publish(direct.numbers(200, i -> "k" + i % 7))).containsOnly(PublishResult.ACKNOWLEDGED);

            List<Message<byte[]>> stored = direct.stored();
            assertThat(stored).hasSize(200);
            assertThat(stored.stream().collect(Collectors.groupingBy(Message::getKey)))
                    .allSatisfy((key, own) -> assertThat(
                                    own.stream().map(Direct::text).map(Integer::valueOf))
                            .isSorted()
                            .allMatch(number -> key.equals("k" + number % 7)));
            var keysByEntry = stored.stream()
                    .collect(Collectors.groupingBy(
                            message -> ((MessageIdAdv) message.getMessageId()).getEntryId(),
                            Collectors.mapping(Message::getKey, Collectors.toSet())));
            assertThat(keysByEntry.values().stream().anyMatch(keys -> keys.size() > 1))
                    .isEqualTo(acrossKeys);
        }
    }

    @Test
    void aMessageWithNoKeyAndADeleteStayAsTheyAreInABatchAcrossKeys() throws Exception {
        try (Direct direct = new Direct(DestinationSettings.DEFAULTS.withBatchAcrossKeys(true))) {
            direct.retain();
            direct.connect(direct.to);
            Payload value = Payload.of(new byte[1]);

            direct.publish(List.of(
                    direct.message(direct.to, "a", value),
                    direct.message(direct.to, null, value),
                    direct.message(direct.to, "b", Payload.delete())));

            List<Message<byte[]>> stored = direct.stored();
            assertThat(stored).extracting(Message::getKey).containsExactly("a", null, "b");
            assertThat(stored).extracting(message -> message.getValue() == null).containsExactly(false, false, true);
        }
    }

    /** The second ordering key ends the batch, which is over the topic's limit. */
    @Test
    void onlyItsOwnKeyWaitsForABatchThatMayBeRefused() throws Exception {
        try (Direct direct = new Direct(DestinationSettings.DEFAULTS)) {
            direct.retain();
            direct.admin.topicPolicies().setMaxMessageSize(direct.to.topic(), 8 * 1024);
            try (Producer<byte[]> plain =
                    direct.client.newProducer().topic(direct.to.topic()).create()) {
                await().atMost(Wheel.PATIENCE)
                        .until(() -> plain.sendAsync(new byte[9_000])
                                .handle((id, error) -> error != null)
                                .join());
            }
            direct.customizer = (to, builder) -> builder.batchingMaxPublishDelay(1, MINUTES);
            direct.connect(direct.to);
            Payload value = Payload.of(new byte[3_000]);

            List<PublishResult> results = direct.publish(List.of(
                    direct.message(direct.to, "a", value),
                    direct.message(direct.to, "a", value),
                    direct.message(direct.to, "a", value),
                    direct.message(direct.to, "b", Payload.of(new byte[1])),
                    direct.message(direct.to, "a", new byte[1], value)));

            assertThat(results)
                    .extracting(PublishResult::status)
                    .containsExactly(
                            Status.NOT_SENT, Status.NOT_SENT, Status.NOT_SENT, Status.ACKNOWLEDGED, Status.NOT_SENT);
        }
    }

    @ParameterizedTest
    @CsvSource({"false, false", "true, false", "false, true"})
    void aLargeMessageLeavesNoLargeBufferToThoseAfterIt(boolean exactlyOnce, boolean acrossKeys) throws Exception {
        try (Direct direct = new Direct(
                DestinationSettings.DEFAULTS.withExactlyOnce(exactlyOnce).withBatchAcrossKeys(acrossKeys))) {
            var memory = ((PulsarClientImpl) direct.client).getMemoryLimitController();
            AtomicLong most = new AtomicLong();
            direct.observe((message, sending) -> {
                if (sending) {
                    most.accumulateAndGet(memory.currentUsage(), Math::max);
                }
            });
            direct.connect(direct.to);
            direct.publish(direct.numbers(1, i -> "k"));
            direct.connect(direct.to);
            direct.publish(List.of(direct.message(direct.to, "k", Payload.of(new byte[5_000_000]))));

            assertThat(direct.publish(direct.numbers(20, i -> "k" + i))).containsOnly(PublishResult.ACKNOWLEDGED);

            assertThat(most.get()).isBetween(1L, 100_000L);
        }
    }

    @Test
    void fewSmallBatchesAreUnderWayAfterAFullOne() throws Exception {
        try (Direct direct = new Direct(DestinationSettings.DEFAULTS.withExactlyOnce(true))) {
            var memory = ((PulsarClientImpl) direct.client).getMemoryLimitController();
            AtomicLong most = new AtomicLong();
            direct.observe((message, sending) -> most.accumulateAndGet(memory.currentUsage(), Math::max));
            for (int warmUp = 0; warmUp < 2; warmUp++) {
                direct.connect(direct.to);
                direct.publish(direct.numbers(300, i -> "k" + i));
            }
            direct.connect(direct.to);
            direct.publish(List.of(direct.message(direct.to, "k", Payload.of(new byte[120_000]))));

            assertThat(direct.publish(direct.numbers(300, i -> "k" + i))).containsOnly(PublishResult.ACKNOWLEDGED);
            assertThat(most.get()).isBetween(120_000L, 600_000L);
        }
    }
}
