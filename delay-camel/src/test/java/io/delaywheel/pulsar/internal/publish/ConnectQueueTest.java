package io.delaywheel.pulsar.internal.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.delaywheel.Destination;
import io.delaywheel.Payload;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.PublishResult;
import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Collectors;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SubscriptionType;
import org.apache.pulsar.client.impl.PulsarClientImpl;
import org.apache.pulsar.common.policies.data.AutoTopicCreationOverride;
import org.apache.pulsar.common.policies.data.BacklogQuota;
import org.apache.pulsar.common.policies.data.BacklogQuota.RetentionPolicy;
import org.apache.pulsar.common.policies.data.PublishRate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectQueueTest {

    private final ConnectQueue queue = new ConnectQueue(Duration.ofHours(1));
    private final List<String> started = new CopyOnWriteArrayList<>();
    private final List<CompletableFuture<Void>> attempts = new CopyOnWriteArrayList<>();

    private CompletableFuture<Void> ask(ConnectQueue in, String name, boolean retry) {
        return in.inTurn(
                retry,
                () -> {
                    CompletableFuture<Void> attempt = new CompletableFuture<>();
                    started.add(name);
                    attempts.add(attempt);
                    return attempt;
                },
                Runnable::run);
    }

    private List<CompletableFuture<Void>> crowd(ConnectQueue in, int count, boolean retry) {
        return IntStream.range(0, count).mapToObj(i -> ask(in, "crowd", retry)).toList();
    }

    @Test
    void theLatestGoesBeforeACrowdThatWaits() {
        crowd(queue, 10_000, false);
        var unused = ask(queue, "latest", false);
        assertThat(started).hasSize(ConnectQueue.MOST_AT_ONCE);

        attempts.get(0).complete(null);

        assertThat(started).hasSize(ConnectQueue.MOST_AT_ONCE + 1).endsWith("latest");
    }

    @Test
    void retriesLeaveRoomForAFirstAttempt() {
        crowd(queue, 10_000, true);

        var unused = ask(queue, "first", false);

        assertThat(started).hasSize(ConnectQueue.MOST_RETRIES_AT_ONCE + 1).endsWith("first");
    }

    @Test
    void attemptsThatHangKeepNoOtherOutForGood() {
        crowd(new ConnectQueue(Duration.ofMillis(10)), 100, false);

        await().until(() -> started.size() == 100);
    }

    @Test
    void closingEndsTheWaits() {
        List<CompletableFuture<Void>> all = crowd(queue, 100, false);

        queue.close();

        assertThat(all.subList(ConnectQueue.MOST_AT_ONCE, 100)).allMatch(CompletableFuture::isCompletedExceptionally);
    }
}
