package io.delaywheel.pulsar.internal.compacted;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.delaywheel.pulsar.CompactedOptions;
import io.delaywheel.pulsar.CompactedReadException.Reason;
import io.delaywheel.pulsar.internal.compacted.KeyTable.Pass;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.impl.MessageImpl;
import org.apache.pulsar.common.api.proto.MessageMetadata;
import org.junit.jupiter.api.Test;

/** A write is {@code key=value} here, and {@code key=} is a delete. */
class KeyTableTest {

    private static final String TOPIC = "persistent://public/default/prices";

    private final Pass pass = new Pass("p0");
    private KeyTable<String> table = table(100);
    private long lastEntry;

    @Test
    void eachKeyComesOnceWithItsLatestValueInTheOrderOfWriting() {
        append("a=1", "b=1", "a=2");

        assertThat(drain()).containsExactly("b=1", "a=2");
    }

    @Test
    void aDeleteIsReportedOnlyForAKeyThatTheCallerHas() {
        append("given=1");
        drain();

        append("unseen=1", "unseen=", "given=");

        assertThat(drain()).containsExactly("given=");
    }

    @Test
    void aKnownKeyThatTheTopicLacksIsReportedAsDeleted() {
        table = table(100, "kept", "gone");
        append("kept=1");

        assertThat(drain()).containsExactly("kept=1", "gone=");
    }

    @Test
    void aReplayRepeatsNothingAndDeletesTheKeysThatItDoesNotMeet() {
        append("a=1", "b=1");
        drain();

        table.supersede(pass);
        fold(new Pass("p0"), 2, 2, "b=1");

        assertThat(drain()).containsExactly("a=");
    }

    @Test
    void anEarlierWriteDoesNotReplaceALaterOne() {
        assertThat(fold(pass, 5, 5, "a=new")).isTrue();
        assertThat(fold(pass, 4, 4, "a=old")).isFalse();

        assertThat(drain()).containsExactly("a=new");
    }

    @Test
    void aLogThatStartedOverIsTakenOnceItsPositionsAreForgotten() {
        fold(pass, 5, 5, "a=before");
        drain();

        table.forgetPositions("p0");
        fold(pass, 1, 6, "a=after");

        assertThat(drain()).containsExactly("a=after");
    }

    @Test
    void aKeyThatKeepsBeingRewrittenStopsGivingUpItsPlace() {
        append("hot=0");
        table.settle();
        for (int round = 1; round <= 3; round++) {
            append("cold" + round + "=1", "hot=" + round);
            table.settle();
        }

        assertThat(drain()).containsExactly("cold1=1", "cold2=1", "hot=3", "cold3=1");
    }

    @Test
    void partitionsAreMergedByPublishTimeAndEachKeepsItsOwnOrder() {
        table.expectSeveralPartitions();
        fold(pass, 1, 30, "a=1");
        fold(pass, 2, 10, "b=1");
        fold(new Pass("p1"), 1, 20, "c=1");

        assertThat(drain()).containsExactly("c=1", "a=1", "b=1");
    }

    @Test
    void anOlderValueInAnotherPartitionDoesNotUndoADelete() {
        table.expectSeveralPartitions();
        fold(pass, 1, 20, "a=");
        fold(new Pass("p1"), 1, 10, "a=1");

        assertThat(drain()).isEmpty();
    }

    @Test
    void aValueOrADeleteCanBeOfferedAgain() {
        table = table(100, "gone");
        append("a=1");
        table.settle();

        List.of(table.take(), table.take()).forEach(update -> table.offerAgain(table.setAside(update)));

        assertThat(drain()).containsExactly("a=1", "gone=");
    }

    @Test
    void aLaterWriteWinsOverOneThatIsOfferedAgain() {
        append("a=1");
        table.settle();
        KeyState<String> failed = table.setAside(table.take());

        append("a=2");
        table.offerAgain(failed);

        assertThat(drain()).containsExactly("a=2");
    }

    @Test
    void itIsCaughtUpOnceTheKeysOfTheFirstCheckAreTaken() {
        assertThat(table.isCaughtUp()).isFalse();
        append("first=1");
        table.settle();
        append("later=1");
        table.settle();
        assertThat(table.isCaughtUp()).isFalse();

        table.take();

        assertThat(table.isCaughtUp()).isTrue();
    }

    @Test
    void onlyLiveKeysCountTowardsTheLimit() {
        table = table(2);
        append("a=1", "b=1", "a=", "c=1");

        assertThatExceptionOfType(ScanException.class)
                .isThrownBy(() -> append("d=1"))
                .withMessageContaining("more than 2 keys")
                .extracting(ScanException::reason)
                .isEqualTo(Reason.TOO_MANY_KEYS);
    }

    private static KeyTable<String> table(int maxKeys, String... knownKeys) {
        ReaderMemory memory = new ReaderMemory(
                TOPIC, CompactedOptions.defaults().withMaxMemoryBytes(1 << 20), ReaderMemory.Values.FETCHED_AGAIN);
        return new KeyTable<>(
                TOPIC, maxKeys, memory, List.of(knownKeys), (key, message) -> KeyState.decode(TOPIC, key, message));
    }

    private void append(String... writes) {
        for (String write : writes) {
            lastEntry++;
            fold(pass, lastEntry, lastEntry, write);
        }
    }

    private boolean fold(Pass reading, long entry, long publishMillis, String write) {
        String[] keyAndValue = write.split("=", -1);
        Message<String> message = MessageImpl.create(
                new MessageMetadata().setPublishTime(publishMillis),
                UTF_8.encode(keyAndValue[1]),
                Schema.STRING,
                TOPIC);
        try {
            return table.fold(reading, keyAndValue[0], new MessagePosition(1, entry, 0, true, 0), message);
        } catch (PulsarClientException e) {
            throw new AssertionError(e);
        }
    }

    /** Ends a check, and takes all that waits. */
    private List<String> drain() {
        table.settle();
        return Stream.generate(table::take)
                .takeWhile(Objects::nonNull)
                .map(state -> state.key() + "=" + (state.isDeleted() ? "" : state.value()))
                .toList();
    }
}
