package io.delaywheel.pulsar.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.delaywheel.DelayId;
import io.delaywheel.Operations;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.PublishResult;
import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.api.Message;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.JdbcTemplate;

/** The broker's deduplication drops replays and nothing else. */
class ExactlyOnceTest {
    private static final String NAMESPACE = "public/exactly-once";

    private final Logger logger = (Logger) LoggerFactory.getLogger("io.delaywheel");
    private final ListAppender<ILoggingEvent> log = new ListAppender<>();
    private Wheel wheel;

    @BeforeAll
    static void switchDeduplicationOn() throws Exception {
        try (PulsarAdmin admin = PulsarAdmin.builder()
                .serviceHttpUrl(LocalBroker.shared().adminUrl())
                .build()) {
            admin.namespaces().createNamespace(NAMESPACE);
            admin.namespaces().setDeduplicationStatus(NAMESPACE, true);
        }
    }

    @BeforeEach
    void start() throws Exception {
        log.list = new CopyOnWriteArrayList<>();
        log.start();
        logger.addAppender(log);
        wheel = started(NAMESPACE + "/t-" + UUID.randomUUID());
    }

    @AfterEach
    void stop() throws Exception {
        logger.detachAppender(log);
        wheel.close();
    }

    private static Wheel started(String topic) throws Exception {
        Wheel wheel = new Wheel(LocalBroker.shared(), topic);
        wheel.retain();
        wheel.publishWith(true);
        return wheel;
    }

    private List<String> errors() {
        return log.list.stream()
                .filter(event -> event.getLevel().equals(Level.ERROR))
                .map(ILoggingEvent::getFormattedMessage)
                .toList();
    }

    private static List<PublishResult> all(List<Delivery> messages, PublishResult result) {
        return Collections.nCopies(messages.size(), result);
    }

    /** In one batch, the broker would drop the second half along with the first. */
    @Test
    void aReplayOfAHalfStoredClaimByTheNextOwnerArrivesOnce() throws Exception {
        CompletableFuture<List<PublishResult>> halfStored = new CompletableFuture<>();
        wheel.interception = (messages, real) -> (halfStored.isDone() ? halfStored : real.apply(messages.subList(0, 5)))
                .thenApply(results -> {
                    halfStored.complete(results);
                    return all(messages, PublishResult.unknown("crashed"));
                });
        wheel.sendNumbers(0, 10, 1);
        assertThat(halfStored.get(60, TimeUnit.SECONDS)).hasSize(5).containsOnly(PublishResult.ACKNOWLEDGED);
        wheel.stop();
        wheel.sendNumbers(10, 20, 1);

        wheel.interception = (messages, real) -> real.apply(messages);
        wheel.start();

        assertThat(wheel.publishedTexts()).isEqualTo(Wheel.numbers(20));
        assertThat(errors()).isEmpty();
    }

    @Test
    @Tag("ci")
    void lostAnswersAcrossManyKeysCauseNoRepeatAndNoLoss() throws Exception {
        Random random = new Random(3);
        AtomicInteger faults = new AtomicInteger();
        wheel.interception = (messages, real) -> faults.incrementAndGet() > 12
                ? real.apply(messages)
                : real.apply(messages.subList(0, 1 + random.nextInt(messages.size())))
                        .thenApply(unused -> all(messages, PublishResult.unknown("lost")));

        wheel.sendNumbers(0, 300, 8);

        assertThat(wheel.publishedTexts()).containsExactlyInAnyOrderElementsOf(Wheel.numbers(300));
    }

    @Test
    void twoWheelsOnOneTopicHaveProducerNamesOfTheirOwn() throws Exception {
        wheel.sendNumbers(0, 5, 1);
        wheel.awaitEmpty();
        try (Wheel other = started(wheel.to.topic())) {
            other.sendNumbers(5, 10, 1);

            assertThat(other.publishedTexts()).isEqualTo(Wheel.numbers(10));
            String id = new JdbcTemplate(other.database).queryForObject("SELECT id FROM delay_wheel", String.class);
            assertThat(other.published())
                    .filteredOn(message -> message.getProducerName().contains(id))
                    .hasSize(5);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aBrokerThatIsAheadOfARestoredDatabaseIsReportedAndMetWithANewName(boolean restarted) throws Exception {
        wheel.sendNumbers(0, 5, 1);
        wheel.awaitEmpty();
        new JdbcTemplate(wheel.database).update("UPDATE delay_stream SET next_sequence = 2");
        if (restarted) {
            wheel.start();
        }

        wheel.sendNumbers(5, 10, 1);

        assertThat(wheel.publishedTexts()).isEqualTo(Wheel.numbers(10));
        assertThat(wheel.published().stream().map(Message::getProducerName).distinct())
                .hasSize(2);
        assertThat(errors()).singleElement().asString().contains("Was it restored?");
    }

    @Test
    void aRetriedParkedMessageGetsANewSequenceId() throws Exception {
        wheel.interception =
                (messages, real) -> CompletableFuture.completedFuture(all(messages, PublishResult.rejected("bad")));
        DelayId parked =
                wheel.send(wheel.message("parked", Duration.ZERO).key("k0")).id();
        wheel.awaitEmpty();
        wheel.interception = (messages, real) -> real.apply(messages);
        wheel.sendNumbers(0, 1, 1);
        wheel.awaitEmpty();

        wheel.engine().operations().retryParked(parked, Operations.Overtaken.SEND_OUT_OF_ORDER);

        assertThat(wheel.publishedTexts()).containsExactly("0", "parked");
        assertThat(wheel.published()).extracting(Message::getSequenceId).containsExactly(1L, 2L);
    }

    @Test
    void aProducerNameIsFreedWhenItsLeaseRunsOutEvenIfTheLoopIsStuck() throws Exception {
        AtomicBoolean owned = new AtomicBoolean(true);
        try (PulsarPublisher stuck =
                new PulsarPublisher(() -> wheel.client, to -> wheel.settings, ProducerCustomizer.NONE)) {
            stuck.connect(wheel.to, null).get(60, TimeUnit.SECONDS);
            stuck.deduplication(wheel.to)
                    .orElseThrow()
                    .open("name", 1, owned::get)
                    .get(60, TimeUnit.SECONDS);
            assertThat(wheel.admin.topics().getStats(wheel.to.topic()).getPublishers())
                    .hasSize(1);

            owned.set(false);

            await().atMost(Wheel.PATIENCE)
                    .until(() -> wheel.admin
                            .topics()
                            .getStats(wheel.to.topic())
                            .getPublishers()
                            .isEmpty());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 0})
    @Tag("ci")
    void messagesStampedForPartitionsThatAreGoneArriveOnceAndInOrder(int partitionsLeft) throws Exception {
        try (Wheel shrunk = new Wheel(LocalBroker.shared(), NAMESPACE + "/t-" + UUID.randomUUID())) {
            String topic = shrunk.to.topic();
            shrunk.admin.topics().createPartitionedTopic(topic, 4);
            CompletableFuture<Void> madeAnew = new CompletableFuture<>();
            AtomicInteger stamped = new AtomicInteger();
            shrunk.interception = (messages, real) -> {
                stamped.addAndGet(messages.size());
                return madeAnew.thenApply(unused -> all(messages, PublishResult.unknown("lost")));
            };
            shrunk.publishWith(true);
            shrunk.sendNumbers(0, 60, 20);
            await().atMost(Wheel.PATIENCE).until(() -> stamped.get() == 60);

            shrunk.admin.topics().deletePartitionedTopic(topic, true);
            if (partitionsLeft > 0) {
                shrunk.admin.topics().createPartitionedTopic(topic, partitionsLeft);
            }
            shrunk.retain();
            shrunk.interception = (messages, real) -> real.apply(messages);
            madeAnew.complete(null);

            List<Integer> numbers =
                    shrunk.publishedTexts().stream().map(Integer::valueOf).toList();
            assertThat(numbers).hasSize(60).doesNotHaveDuplicates();
            assertThat(numbers.stream().collect(Collectors.groupingBy(number -> number % 20)))
                    .allSatisfy((key, own) -> assertThat(own).isSorted());
        }
    }

    @Test
    void anAcknowledgementNamesTheIdThatAConsumerOfThePartitionSees() throws Exception {
        try (Wheel split = new Wheel(LocalBroker.shared(), NAMESPACE + "/t-" + UUID.randomUUID())) {
            split.admin.topics().createPartitionedTopic(split.to.topic(), 3);
            List<String> told = new CopyOnWriteArrayList<>();
            split.interception = (messages, real) -> real.apply(messages).thenApply(results -> {
                results.forEach(result -> told.add(String.valueOf(result.brokerId())));
                return results;
            });
            split.retain();
            split.publishWith(true);

            split.sendNumbers(0, 30, 10);

            List<String> seen = split.published().stream()
                    .map(message -> message.getMessageId().toString())
                    .toList();
            assertThat(told).hasSize(30).containsExactlyInAnyOrderElementsOf(seen);
        }
    }

    private void limitProducers(int most) throws Exception {
        wheel.admin.topicPolicies().setMaxProducers(wheel.to.topic(), most);
        await().atMost(Wheel.PATIENCE)
                .until(() -> Integer.valueOf(most)
                        .equals(wheel.admin.topicPolicies().getMaxProducers(wheel.to.topic(), true)));
    }

    @Test
    void shardsTakeTurnsOnATopicThatAllowsTwentyProducers() throws Exception {
        limitProducers(20);

        wheel.sendNumbers(0, 600, 300);

        assertThat(wheel.publishedTexts()).containsExactlyInAnyOrderElementsOf(Wheel.numbers(600));
        assertThat(log.list)
                .filteredOn(event -> event.getFormattedMessage().contains("Raise maxProducersPerTopic"))
                .hasSize(1);
    }

    @Test
    @Tag("ci")
    void aProducerThatCannotOpenTakesItsDestinationDownUntilItCan() throws Exception {
        wheel.sendNumbers(0, 1, 1);
        wheel.awaitEmpty();
        limitProducers(1);
        await().atMost(Wheel.PATIENCE)
                .until(() -> wheel.admin
                        .topics()
                        .getStats(wheel.to.topic())
                        .getPublishers()
                        .isEmpty());
        try (var other = wheel.client.newProducer().topic(wheel.to.topic()).create()) {
            wheel.sendNumbers(1, 2, 1);

            await().atMost(Wheel.PATIENCE).until(() -> other.isConnected() && !wheel.outages.isEmpty());
        }

        assertThat(wheel.publishedTexts()).isEqualTo(Wheel.numbers(2));
        await().until(() -> wheel.outages.contains("up"));
        assertThat(wheel.outages).hasSize(2).first().asString().contains("producers limit");
    }

    @Test
    void aTopicWithoutDeduplicationIsReportedLoudly() throws Exception {
        try (Wheel plain = started("no-deduplication-" + UUID.randomUUID())) {
            plain.sendNumbers(0, 3, 1);

            assertThat(plain.publishedTexts()).isEqualTo(Wheel.numbers(3));
            assertThat(errors()).singleElement().asString().contains("does not deduplicate", "set-deduplication");
        }
    }
}
