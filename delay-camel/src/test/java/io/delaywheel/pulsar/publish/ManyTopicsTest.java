package io.delaywheel.pulsar.publish;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.delaywheel.Destination;
import io.delaywheel.spi.PublishResult;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.pulsar.common.policies.data.AutoTopicCreationOverride;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the publisher does and keeps for destinations that are dead or no longer used. */
class ManyTopicsTest {

    private static final int DEAD = 64;

    @Test
    void eachDeadTopicFailsWithItsReasonAndConnectsOnceItIsMended() throws Exception {
        try (Direct direct = new Direct(DestinationSettings.DEFAULTS)) {
            List<Destination> dead = deadTopics(direct);

            assertThat(connectAll(direct, dead))
                    .allSatisfy(connection -> assertThat(connection)
                            .failsWithin(Wheel.PATIENCE)
                            .withThrowableThat()
                            .withMessageContaining("TopicDoesNotExist"));

            direct.admin.namespaces().removeAutoTopicCreation(direct.namespace);
            await().atMost(Wheel.PATIENCE)
                    .until(() -> direct.publisher
                            .connect(dead.get(0), null)
                            .handle((unused, error) -> error == null)
                            .join());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Tag("ci")
    void unusedDestinationsAreForgottenAndCanBeUsedAgain(boolean exactlyOnce) throws Exception {
        try (Direct direct =
                new Direct(DestinationSettings.DEFAULTS.withExactlyOnce(exactlyOnce), Duration.ofSeconds(1))) {
            direct.retain();
            direct.observe((message, sending) -> {});
            Destination dead = Destination.of("public/missing-" + UUID.randomUUID() + "/t");
            assertThat(direct.publisher.connect(dead, null)).failsWithin(Wheel.PATIENCE);
            keepUsingUntilConnected(direct);
            assertThat(direct.publisher.destinations()).isPositive();

            await().atMost(Wheel.PATIENCE)
                    .until(() -> direct.publisher.destinations() == 0
                            && direct.admin
                                    .topics()
                                    .getStats(direct.to.topic())
                                    .getPublishers()
                                    .isEmpty());

            keepUsingUntilConnected(direct);
            assertThat(direct.publish(direct.numbers(1, i -> "k"))).containsExactly(PublishResult.ACKNOWLEDGED);
        }
    }

    /** As the loop does, which keeps a destination from turning idle while a slow broker opens its producers. */
    private static void keepUsingUntilConnected(Direct direct) {
        CompletableFuture<Void> connected = CompletableFuture.runAsync(() -> direct.connect(direct.to));
        await().atMost(Wheel.PATIENCE)
                .pollInterval(10, MILLISECONDS)
                .until(() -> direct.publisher.isConnected(direct.to) && connected.isDone());
        connected.join();
    }

    private static List<Destination> deadTopics(Direct direct) throws Exception {
        direct.admin
                .namespaces()
                .setAutoTopicCreation(
                        direct.namespace,
                        AutoTopicCreationOverride.builder()
                                .allowAutoTopicCreation(false)
                                .build());
        await().until(() -> direct.admin.namespaces().getAutoTopicCreation(direct.namespace) != null);
        return IntStream.range(0, DEAD).mapToObj(i -> direct.topic("t" + i)).toList();
    }

    private static List<CompletableFuture<Void>> connectAll(Direct direct, List<Destination> all) {
        return all.stream().map(to -> direct.publisher.connect(to, null)).toList();
    }
}
