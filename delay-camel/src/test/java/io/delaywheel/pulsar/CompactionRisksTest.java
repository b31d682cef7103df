package io.delaywheel.pulsar;

import static io.delaywheel.pulsar.CompactedTopic.CLIENT;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.delaywheel.pulsar.internal.compacted.CompactionRisks;
import java.util.List;
import java.util.Map;
import org.apache.pulsar.client.api.CryptoKeyReader;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.ProducerBuilder;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.slf4j.LoggerFactory;

@Timeout(120)
class CompactionRisksTest {

    private static final String LARGE = "x".repeat(3000);

    private final CryptoKeyReader keys = CompactedEncryptionTest.newKeys();
    private final CompactedTopic topic = CompactedTopic.plain();
    private final CompactedConsumerTemplate template =
            new CompactedConsumerTemplate(CLIENT, CompactedOptions.defaults().withCryptoKeyReader(keys));
    private final Logger logger = (Logger) LoggerFactory.getLogger(CompactionRisks.class);
    private final ListAppender<ILoggingEvent> log = new ListAppender<>();

    CompactionRisksTest() throws Exception {
        log.start();
        logger.addAppender(log);
    }

    @AfterEach
    void close() throws Exception {
        logger.detachAppender(log);
        template.close();
        topic.close();
    }

    @Test
    @Tag("ci")
    void aChunkedValueIsReadAndWarnedOfOnce() throws Exception {
        write(chunking(), "A=" + LARGE, "B=" + LARGE);

        assertThat(List.of(snapshot(), snapshot())).containsOnly(Map.of("A", LARGE, "B", LARGE));
        assertThat(warnings()).singleElement().asString().contains(topic.name, "chunked value", "chunking off");
    }

    @Test
    void anEncryptedBatchIsReadAndWarnedOfOnce() throws Exception {
        write(encrypting(), "A=1", "B=1");

        assertThat(List.of(snapshot(), snapshot())).containsOnly(Map.of("A", "1", "B", "1"));
        assertThat(warnings()).singleElement().asString().contains(topic.name, "encrypted batch", "batching off");
    }

    @Test
    void plainBatchesAndUnbatchedEncryptionSurviveACompactionAndGetNoWarning() throws Exception {
        write(producer(), "A=1", "B=1");
        write(encrypting().enableBatching(false), "A=2", "C=1", "C=2");
        topic.compact();

        assertThat(snapshot()).isEqualTo(Map.of("A", "2", "B", "1", "C", "2"));
        assertThat(warnings()).isEmpty();
    }

    @Test
    void pulsarsCompactionKeepsAnOldValueOfAnEncryptedBatch() throws Exception {
        write(encrypting(), "B=1");
        write(encrypting(), "A=1", "B=2");
        write(encrypting(), "A=2");
        assertThat(snapshot()).containsEntry("B", "2");

        topic.compact();

        assertThat(snapshot()).containsEntry("B", "1");
    }

    @Test
    void aTopicThatHasDroppedItsFirstMessagesIsWarnedOf() throws Exception {
        try (CompactedTopic forgetful = CompactedTopic.keepingNothing()) {
            CompactedTopic.ADMIN.topics().createSubscription(forgetful.name, "slow", MessageId.earliest);
            forgetful.write("A=1", "B=1");
            CompactedTopic.ADMIN.topics().skipAllMessages(forgetful.name, "slow");
            CompactedTopic.ADMIN.topics().unload(forgetful.name);
            forgetful.write("C=1");
            CompactedTopic.ADMIN.topics().skipAllMessages(forgetful.name, "slow");
            forgetful.trimToItsLastLedger();

            assertThat(template.snapshot(forgetful.name, Schema.STRING)).containsOnlyKeys("C");
            assertThat(warnings())
                    .singleElement()
                    .asString()
                    .contains(forgetful.name, "has dropped messages", "Switch compaction on");
        }
    }

    @Test
    void aTopicThatCompactsIsNotSaidToHaveDroppedMessages() throws Exception {
        try (CompactedTopic trimming = CompactedTopic.trimming()) {
            trimming.write("A=1");
            CompactedTopic.ADMIN.topics().unload(trimming.name);
            trimming.write("B=1");
            CompactedTopic.ADMIN.topics().unload(trimming.name);
            trimming.write("A=2");
            trimming.compact();
            trimming.trimToItsLastLedger();

            assertThat(template.snapshot(trimming.name, Schema.STRING)).containsOnlyKeys("A", "B");
            assertThat(warnings()).isEmpty();
        }
    }

    @Test
    void allKnownKeysVanishingIsWarnedOf() throws Exception {
        topic.write("C=1");

        assertThat(template.snapshot(topic.name, Schema.STRING, List.of("A", "B"))
                        .gone())
                .hasSize(2);

        assertThat(warnings()).singleElement().asString().contains("none of the keys that it had");
    }

    private ProducerBuilder<String> producer() {
        return CLIENT.newProducer(Schema.STRING).topic(topic.name).batchingMaxPublishDelay(1, MINUTES);
    }

    private ProducerBuilder<String> chunking() {
        return producer().enableBatching(false).enableChunking(true).chunkMaxMessageSize(1000);
    }

    private ProducerBuilder<String> encrypting() {
        return producer().addEncryptionKey("prices").cryptoKeyReader(keys);
    }

    private static void write(ProducerBuilder<String> builder, String... writes) throws PulsarClientException {
        try (Producer<String> producer = builder.create()) {
            for (String write : writes) {
                var unused = producer.newMessage()
                        .key(write.substring(0, 1))
                        .value(write.substring(2))
                        .sendAsync();
            }
            producer.flush();
        }
    }

    private Map<String, String> snapshot() {
        return template.snapshot(topic.name, Schema.STRING);
    }

    private List<String> warnings() {
        return log.list.stream().map(ILoggingEvent::getFormattedMessage).toList();
    }
}
