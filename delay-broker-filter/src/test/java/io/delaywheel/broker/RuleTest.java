package io.delaywheel.broker;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.pulsar.common.api.proto.MessageMetadata;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RuleTest {

    private static final long SENT = 1_800_000_000_000L;
    private static final Rule RULE = new Rule(60_000, 10_000);

    private static MessageMetadata delayedBy(long millis) {
        return new MessageMetadata()
                .setProducerName("p")
                .setSequenceId(1)
                .setPublishTime(SENT)
                .setDeliverAtTime(SENT + millis);
    }

    @Test
    void takesOnlyDelaysOverTheThreshold() {
        assertThat(RULE.takes(delayedBy(60_000), 100)).isFalse();
        assertThat(RULE.takes(delayedBy(60_001), 100)).isTrue();
        assertThat(Rule.OFF.takes(delayedBy(60_001), 100)).isFalse();
    }

    @Test
    void takesADeleteOfAKey() {
        assertThat(RULE.takes(delayedBy(60_001).setPartitionKey("k").setNullValue(true), 100))
                .isTrue();
    }

    static Stream<Named<Consumer<MessageMetadata>>> uncarriable() {
        long tooLate = Instant.parse("2120-01-01T00:00:00Z").toEpochMilli();
        return Stream.of(
                Named.of("too far ahead", entry -> entry.setDeliverAtTime(tooLate)),
                Named.of("a due time that overflows", entry -> entry.setDeliverAtTime(Long.MIN_VALUE)),
                Named.of("no publish time", entry -> entry.setPublishTime(0)),
                Named.of("too large once uncompressed", entry -> entry.setUncompressedSize(9_500)),
                Named.of("a size that overflows", entry -> entry.setUncompressedSize(-1)),
                Named.of("too many small properties", entry -> {
                    for (int i = 0; i < 600; i++) {
                        entry.addProperty().setKey("" + (char) i).setValue("");
                    }
                }),
                Named.of(
                        "encrypted",
                        entry -> entry.addEncryptionKey().setKey("k").setValue(new byte[1])),
                Named.of("chunked", entry -> entry.setChunkId(0)),
                Named.of("batched", entry -> entry.setNumMessagesInBatch(1)),
                Named.of("in a transaction", entry -> entry.setTxnidMostBits(1)),
                Named.of("from another cluster", entry -> entry.setReplicatedFrom("west")),
                Named.of("an external schema", entry -> entry.setSchemaId(new byte[1])),
                Named.of("a null value with no key", entry -> entry.setNullValue(true)),
                Named.of("a null key", entry -> entry.setNullPartitionKey(true)),
                Named.of("a negative event time", entry -> entry.setEventTime(-1)),
                Named.of("a key that is not text", entry -> entry.setPartitionKey(Character.toString(0xFFFD))),
                Named.of(
                        "given back by intake",
                        entry ->
                                entry.addProperty().setKey(Rule.NATIVE_PROPERTY).setValue("true")));
    }

    @ParameterizedTest
    @MethodSource("uncarriable")
    void leavesToPulsarWhatTheWheelCannotCarry(Consumer<MessageMetadata> change) {
        MessageMetadata entry = delayedBy(60_001);
        change.accept(entry);
        assertThat(RULE.takes(entry, 100)).isFalse();
    }
}
