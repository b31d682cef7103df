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

class RefusalsTest {

    private static final long LATER_NS = MINUTES.toNanos(6);

    private final Refusals<Integer> refusals = new Refusals<>();

    private List<Integer> free() {
        return IntStream.range(0, 100).filter(i -> !refusals.mustWait(i)).boxed().toList();
    }

    private void refuseAll() {
        IntStream.range(0, 100).forEach(i -> refusals.refused(i, 0));
    }

    @Test
    void oneThatIsRefusedAgainGoesToTheBack() {
        refuseAll();
        refusals.giveTurn(0);
        refusals.refused(0, 0);

        refusals.giveTurn(0);

        assertThat(free()).containsExactly(1);
    }

    @Test
    void aNewRefusalDoesNotWaitForAllTheOldOnes() {
        refuseAll();
        refusals.refused(100, LATER_NS);

        refusals.giveTurn(LATER_NS);
        refusals.giveTurn(LATER_NS);

        assertThat(refusals.mustWait(100)).isFalse();
        assertThat(free()).containsExactly(0);
    }

    @Test
    void aRecoveryLetsManyAskAgain() {
        refuseAll();

        refusals.recovered(0);

        assertThat(free()).hasSize(Refusals.TURNS_PER_RECOVERY);
    }
}
