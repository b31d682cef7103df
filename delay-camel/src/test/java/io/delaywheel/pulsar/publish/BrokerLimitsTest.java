package io.delaywheel.pulsar.publish;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.delaywheel.spi.PublishResult;
import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.impl.PulsarClientImpl;
import org.apache.pulsar.common.policies.data.BacklogQuota;
import org.apache.pulsar.common.policies.data.BacklogQuota.RetentionPolicy;
import org.apache.pulsar.common.policies.data.PublishRate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A broker that holds a topic to a rate or a backlog quota. */
class BrokerLimitsTest {

    private static final DestinationSettings IMPATIENT =
            DestinationSettings.DEFAULTS.withSendTimeout(Duration.ofSeconds(2));
    private static final String QUOTA = "backlog quota";

    /** The publish lasts longer than the send time-out. */
    @ParameterizedTest
    @CsvSource({"false, false", "true, true"})
    @Tag("ci")
    void aLimitedTopicGetsFewMessagesAtATimeAndNoneTimesOut(boolean exactlyOnce, boolean acrossKeys) throws Exception {
        try (Direct direct = new Direct(IMPATIENT.withExactlyOnce(exactlyOnce).withBatchAcrossKeys(acrossKeys))) {
            direct.admin.namespaces().setPublishRate(direct.namespace, new PublishRate(50, -1));
            AtomicInteger unanswered = new AtomicInteger();
            List<Integer> loads = new CopyOnWriteArrayList<>();
            direct.observe((message, sending) -> {
                int load = unanswered.addAndGet(sending ? 1 : -1);
                if (sending) {
                    loads.add(load);
                }
            });
            direct.connect(direct.to);

            assertThat(direct.publish(direct.numbers(170, i -> "k" + i))).containsOnly(PublishResult.ACKNOWLEDGED);

            assertThat(Collections.max(loads)).isLessThan(25);
            assertThat(Collections.max(loads.subList(120, 170))).isLessThan(Collections.max(loads));
        }
    }

    @ParameterizedTest
    @CsvSource({"producer_request_hold, false", "producer_exception, true"})
    @Tag("ci")
    void aTopicOverItsQuotaIsDownForThatReasonUntilItHasRoom(RetentionPolicy policy, boolean exactlyOnce)
            throws Exception {
        try (Direct direct = new Direct(DestinationSettings.DEFAULTS.withExactlyOnce(exactlyOnce));
                Wheel wheel = new Wheel(LocalBroker.shared(), direct.to.topic())) {
            exceedQuota(direct, policy);
            wheel.publishWith(exactlyOnce);

            wheel.sendNumbers(0, 3, 1);

            await().atMost(Wheel.PATIENCE).until(() -> !wheel.outages.isEmpty());
            assertThat(wheel.outages.get(0)).contains("The broker answers", QUOTA);
            setQuota(direct, policy, 1_000_000);
            wheel.awaitEmpty();
            await().until(() -> wheel.outages.contains("up"));
        }
    }

    /** Under this policy the client keeps the message, and only says that it has timed out. */
    @Test
    @Tag("ci")
    void aPublishThatIsHeldForTheQuotaTimesOutAndNoProducerOpens() throws Exception {
        try (Direct direct = new Direct(DestinationSettings.DEFAULTS.withSendTimeout(Duration.ofSeconds(1)))) {
            direct.connect(direct.to);
            exceedQuota(direct, RetentionPolicy.producer_request_hold);
            direct.admin.topics().unload(direct.to.topic());

            assertThat(direct.publish(direct.numbers(1, i -> "k")))
                    .singleElement()
                    .satisfies(result -> assertThat(result.status()).isEqualTo(PublishResult.Status.UNKNOWN))
                    .satisfies(result -> assertThat(result.reason()).contains("TimeoutException", QUOTA));
            assertThat(direct.publisher.connect(direct.to, null))
                    .failsWithin(Wheel.PATIENCE)
                    .withThrowableThat()
                    .withMessageContainingAll("opened no producer", QUOTA);
        }
    }

    private static void exceedQuota(Direct direct, RetentionPolicy policy) throws Exception {
        direct.retain();
        try (Producer<byte[]> filler =
                direct.client.newProducer().topic(direct.to.topic()).create()) {
            for (int i = 0; i < 3; i++) {
                filler.send(new byte[20_000]);
            }
        }
        setQuota(direct, policy, 10_000);
    }

    private static void setQuota(Direct direct, RetentionPolicy policy, long bytes) throws Exception {
        direct.admin
                .namespaces()
                .setBacklogQuota(
                        direct.namespace,
                        BacklogQuota.builder()
                                .limitSize(bytes)
                                .retentionPolicy(policy)
                                .build());
        await().atMost(Wheel.PATIENCE)
                .until(() -> direct.admin.topics().getStats(direct.to.topic()).getBacklogQuotaLimitSize() == bytes);
    }

    /** The application's own batch overdraws a rate, so the broker stops reading the connection for many minutes. */
    @Test
    @Tag("ci")
    void everyWaitForASilentBrokerEndsWithAReason() throws Exception {
        try (Direct direct = new Direct(IMPATIENT)) {
            direct.admin.namespaces().setPublishRate(direct.namespace, new PublishRate(1, -1));
            direct.connect(direct.to);
            Producer<byte[]> own = direct.client
                    .newProducer()
                    .topic(direct.topic("own").topic())
                    .batchingMaxPublishDelay(1, MINUTES)
                    .create();
            var batch = IntStream.range(0, 900)
                    .mapToObj(i -> own.sendAsync(new byte[1]))
                    .toList();
            own.flush();
            assertThat(batch).allMatch(CompletableFuture::isDone);

            var connecting = direct.publisher.connect(direct.topic("other"), null);
            AtomicBoolean owned = new AtomicBoolean(true);
            var abandoned = direct.publisher.publish(direct.to, direct.numbers(1, i -> "k"), owned::get);
            await().pollInterval(10, MILLISECONDS)
                    .until(() -> ((PulsarClientImpl) direct.client)
                                    .getMemoryLimitController()
                                    .currentUsage()
                            > 0);
            owned.set(false);

            assertThat(connecting)
                    .failsWithin(Wheel.PATIENCE)
                    .withThrowableThat()
                    .withMessageContaining("The broker opened no producer in 7 s");
            assertThat(abandoned).succeedsWithin(Wheel.PATIENCE);
            assertThat(abandoned.join())
                    .extracting(PublishResult::status)
                    .containsExactly(PublishResult.Status.UNKNOWN);
            direct.admin.namespaces().removePublishRate(direct.namespace);
        }
    }
}
