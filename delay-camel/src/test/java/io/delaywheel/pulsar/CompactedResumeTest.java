package io.delaywheel.pulsar;

import static io.delaywheel.pulsar.CompactedTopic.ADMIN;
import static io.delaywheel.pulsar.CompactedTopic.CLIENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import io.delaywheel.test.broker.LocalBroker;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class CompactedResumeTest {
    private final DatabaseCopy copy = new DatabaseCopy();
    private final CompactedConsumerTemplate template =
            new CompactedConsumerTemplate(CLIENT, CompactedOptions.defaults().withFirstBackoff(Duration.ofMillis(20)));
    private final CompactedConsumerTemplate elsewhere = new CompactedConsumerTemplate(CLIENT);
    private CompactedTopic topic = CompactedTopic.plain();

    CompactedResumeTest() throws Exception {}

    @AfterEach
    void close() throws Exception {
        template.close();
        elsewhere.close();
        topic.close();
        copy.close();
    }

    @ParameterizedTest(name = "batched: {0}")
    @ValueSource(booleans = {false, true})
    void aRestartGivesOnlyWhatChangedAlsoWhereACompactionRemovedTheDelete(boolean batched) throws Exception {
        replaceTopic(CompactedTopic.of(0, batched));
        topic.write("A=1", "B=1", "C=1", "D=1");
        assertThat(runOnce()).containsExactly("A=1", "B=1", "C=1", "D=1");
        assertThat(runOnce()).isEmpty();

        topic.write("A=2", "B=", "short=1", "short=");
        assertThat(runOnce()).containsExactly("A=2", "B=");

        topic.write("C=", "E=1");
        topic.compact();
        assertThat(runOnce()).containsExactlyInAnyOrder("C=", "E=1");
        assertThat(runOnce()).isEmpty();
        assertThat(copy.rows()).isEqualTo(Map.of("A", "2", "D", "1", "E", "1"));
    }

    @Test
    void aTopicThatWasMadeAnewReplacesTheCopy() throws Exception {
        topic.write("A=1", "B=1");
        runOnce();
        topic.close();
        ADMIN.topics().delete(topic.name, true);
        try (Producer<String> producer =
                CLIENT.newProducer(Schema.STRING).topic(topic.name).create()) {
            producer.newMessage().key("A").value("new").send();
        }

        assertThat(runOnce()).containsExactlyInAnyOrder("A=new", "B=");
    }

    @Test
    void morePartitionsAreRead() throws Exception {
        replaceTopic(CompactedTopic.of(1, false));
        topic.write("A=1", "B=1");
        runOnce();
        ADMIN.topics().updatePartitionedTopic(topic.name, 2);
        try (Producer<String> producer = CLIENT.newProducer(Schema.STRING)
                .topic(topic.name + "-partition-1")
                .create()) {
            producer.newMessage().key("A").value("moved").send();
        }

        assertThat(runOnce()).containsExactly("A=moved");
        assertThat(runOnce()).isEmpty();
    }

    @Test
    void aResetGivesARunningListenerEveryKeyAgain() throws Exception {
        topic.write("A=1", "B=1");
        resume(copy).awaitCaughtUp(Duration.ofSeconds(30));

        assertThat(copy.checkpoints().reset("copy")).isTrue();

        await().untilAsserted(() -> assertThat(copy.applied()).containsExactly("A=1", "B=1", "A=1", "B=1"));
    }

    @Test
    void aSecondListenerStandsByAndTakesOver() throws Exception {
        topic.write("A=1");
        CompactedListener first = resume(copy);
        first.awaitCaughtUp(Duration.ofSeconds(30));
        assertThatIllegalArgumentException().isThrownBy(() -> resume(copy)).withMessageContaining("Give each its own");
        CompactedListener second = elsewhere.resume(
                topic.name,
                Schema.STRING,
                copy.checkpoint(),
                update -> copy.put(update.key(), "second " + update.value()));
        await().until(() -> second.status().state() == CompactedStatus.State.STANDING_BY);
        topic.write("B=1");
        await().until(() -> copy.applied().size() == 2);

        first.close();
        topic.write("C=1");

        await().untilAsserted(() -> assertThat(copy.applied()).containsExactly("A=1", "B=1", "C=second 1"));
    }

    @Test
    void aBatchThatFailsComesAgainWithTheValuesThatAreLatestByThen() throws Exception {
        topic.write("A=1", "B=1", "C=1");

        CompactedBatchHandler<String> handler = updates -> {
            updates.forEach(copy::onUpdate);
            if (updates.size() > 1) {
                topic.write("D=1", "A=2", "B=");
                throw new IOException("not together");
            }
        };

        try (CompactedListener listener = resume(handler)) {
            listener.awaitCaughtUp(Duration.ofSeconds(30));
        }

        assertThat(copy.applied()).startsWith("A=2", "B=", "C=1");
    }

    @Test
    @Tag("ci")
    void aCallThatWasLeftBehindIsFencedOffSoItsUpdateCommitsOnce() throws Exception {
        CompletableFuture<Thread> blocked = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        try (CompactedListener listener = resume(update -> {
            if (blocked.complete(Thread.currentThread())) {
                released.join();
            }
            copy.onUpdate(update);
        })) {
            listener.awaitCaughtUp(Duration.ofSeconds(30));
            listener.limitCallsTo(Duration.ofSeconds(1));
            topic.write("A=1", "B=1");
            await().atMost(Duration.ofSeconds(60)).until(() -> copy.applied().contains("B=1"));

            released.complete(null);
            blocked.join().join();

            await().atMost(Duration.ofSeconds(60)).until(() -> copy.applied().contains("A=1"));
        } finally {
            released.complete(null);
        }
        assertThat(copy.applied()).containsExactly("B=1", "A=1");
    }

    @Test
    void aBatchThatFailsIsRolledBackAndItsBadKeyIsOwedAfterARestart() throws Exception {
        topic.write("A=1", "bad=1", "B=1");
        CompactedBatchHandler<String> handler = updates -> {
            updates.forEach(copy::onUpdate);
            if (updates.stream().anyMatch(update -> update.key().equals("bad"))) {
                throw new IOException("not this one");
            }
        };
        try (CompactedListener listener = resume(handler)) {
            listener.awaitCaughtUp(Duration.ofSeconds(30));
            await().until(() -> listener.status().failingKeys() == 1);
        }

        assertThat(copy.applied()).containsExactly("A=1", "B=1");
        assertThat(runOnce()).containsExactly("bad=1");
    }

    @Test
    @Tag("ci")
    void theAgeGoesOnRisingWhileTheTopicCannotBeRead() throws Exception {
        PulsarClient client = PulsarClient.builder()
                .serviceUrl(LocalBroker.shared().serviceUrl())
                .build();
        try (CompactedConsumerTemplate own = new CompactedConsumerTemplate(client)) {
            CompactedListener listener = own.resume(topic.name, Schema.STRING, copy.checkpoint(), copy);
            listener.awaitCaughtUp(Duration.ofSeconds(30));

            client.close();

            await().until(() -> listener.status().state() == CompactedStatus.State.FAILING);
            await().until(() -> listener.status().age().toSeconds() >= 2);
        }
    }

    @Test
    void aMisspeltTopicDeletesNothing() throws Exception {
        topic.write("A=1");
        runOnce();

        CompactedListener listener = template.resume(topic.name + "x", Schema.STRING, copy.checkpoint(), copy);

        await().untilAsserted(() -> assertThat(listener.status().fault()).contains("belongs to", "reset"));
        assertThat(copy.rows()).containsOnlyKeys("A");
    }

    private void replaceTopic(CompactedTopic other) throws Exception {
        topic.close();
        topic = other;
    }

    private CompactedListener resume(CompactedHandler<String> handler) {
        return template.resume(topic.name, Schema.STRING, copy.checkpoint(), handler);
    }

    /** What a listener commits until it has caught up. */
    private List<String> runOnce() throws InterruptedException {
        int before = copy.applied().size();
        try (CompactedListener listener = resume(copy)) {
            assertThat(listener.awaitCaughtUp(Duration.ofSeconds(30))).isTrue();
        }
        return copy.applied().stream().skip(before).toList();
    }
}
