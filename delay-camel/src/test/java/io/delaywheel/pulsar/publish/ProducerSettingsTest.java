package io.delaywheel.pulsar.publish;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.delaywheel.Destination;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.pulsar.client.api.BatcherBuilder;
import org.apache.pulsar.client.api.HashingScheme;
import org.apache.pulsar.client.api.MessageRouter;
import org.apache.pulsar.client.api.ProducerAccessMode;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What a customizer may set, by the builder's methods and by {@code loadConf}. It needs no broker. */
class ProducerSettingsTest {
    private static PulsarClient client;

    @BeforeAll
    static void open() throws PulsarClientException {
        client = PulsarClient.builder().serviceUrl("pulsar://127.0.0.1:1").build();
    }

    @AfterAll
    static void close() {
        var unused = client.closeAsync();
    }

    static Stream<Arguments> refused() {
        return Stream.of(
                set("topic", (to, builder) -> builder.topic("elsewhere")),
                set("initialSequenceId", (to, builder) -> builder.initialSequenceId(0)),
                set("sendTimeout(0)", (to, builder) -> builder.sendTimeout(0, TimeUnit.SECONDS)),
                set("enableMultiSchema", (to, builder) -> builder.enableMultiSchema(false)),
                set("enableLazyStart", (to, builder) -> builder.enableLazyStartPartitionedProducers(true)),
                set("messageRouter", (to, builder) -> builder.messageRouter(new MessageRouter() {})),
                set("hashingScheme", (to, builder) -> builder.hashingScheme(HashingScheme.Murmur3_32Hash)),
                set(
                        "enableChunking",
                        (to, builder) -> builder.enableBatching(false).enableChunking(true)),
                set("batcherBuilder", (to, builder) -> builder.batcherBuilder(BatcherBuilder.KEY_BASED)),
                load("topic", "topicName", "elsewhere"),
                load("producerName", "producerName", "fixed"),
                load("accessMode", "accessMode", "Exclusive"),
                load("blockIfQueueFull", "blockIfQueueFull", "true"),
                load("sendTimeout(0)", "sendTimeoutMs", 0),
                load("enableMultiSchema", "multiSchema", false),
                load("enableLazyStart", "lazyStartPartitionedProducers", true),
                load("enableChunking", "chunkingEnabled", true));
    }

    @ParameterizedTest
    @MethodSource("refused")
    void aSettingThatWouldBreakAPromiseIsRefused(String setting, ProducerCustomizer customizer) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> validate(customizer))
                .withMessageContaining("setting " + setting);
    }

    @Test
    void onlyTheLastValueOfASettingCounts() {
        assertThatNoException()
                .isThrownBy(() -> validate((to, builder) -> builder.blockIfQueueFull(true)
                        .loadConf(Map.of(
                                "blockIfQueueFull",
                                "false",
                                "sendTimeoutMs",
                                "5000",
                                "hashingScheme",
                                "JavaStringHash"))
                        .accessMode(ProducerAccessMode.Shared)
                        .topic(to.topic())));
    }

    private static Arguments set(String setting, ProducerCustomizer customizer) {
        return Arguments.of(setting, customizer);
    }

    private static Arguments load(String setting, String key, Object value) {
        return set(setting, (to, builder) -> builder.loadConf(Map.of(key, value)));
    }

    private static void validate(ProducerCustomizer customizer) {
        try (PulsarPublisher publisher = new PulsarPublisher(
                () -> client, to -> DestinationSettings.DEFAULTS.withExactlyOnce(true), customizer)) {
            publisher.validate(Destination.of("orders"));
        }
    }
}
