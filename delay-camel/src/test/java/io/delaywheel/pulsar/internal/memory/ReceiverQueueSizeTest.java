package io.delaywheel.pulsar.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReceiverQueueSizeTest {

    private static final long ALLOWANCE = 400_000;
    private static final long LARGE = 200_000;
    private static final long SMALL = 500;

    private final ReceiverQueueSize queue = new ReceiverQueueSize(4000);

    @BeforeEach
    void shrinkForOneLargeEntry() {
        queue.noteEntry(LARGE);
        queue.shrink(4000, ALLOWANCE, 1);
        assertThat(queue.get()).isEqualTo(1);
    }

    private void noteSmall(int entries) {
        for (int i = 0; i < entries; i++) {
            queue.noteEntry(SMALL);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 125, 400, 2000})
    void twoThousandSmallEntriesLengthenItHoweverTheyFallIntoBatches(int batch) {
        for (int entries = 0; entries < 2000; entries += batch) {
            noteSmall(batch);
            queue.grow(ALLOWANCE, 1);
        }

        assertThat(queue.get()).isEqualTo(400);
    }

    @Test
    void aLargeEntryAfterTheSmallOnesKeepsItShort() {
        noteSmall(2000);
        queue.noteEntry(LARGE);

        assertThat(queue.grow(ALLOWANCE, 1)).isFalse();
        assertThat(queue.get()).isEqualTo(1);
    }

    @Test
    void anAllowanceThatComesAndGoesCostsAtMostOneNewConsumerForEachSample() {
        noteSmall(2000);
        assertThat(queue.grow(ALLOWANCE, 1)).isTrue();
        queue.shrink(400, ALLOWANCE / 100, 1);

        assertThat(queue.grow(ALLOWANCE, 1)).isFalse();
        noteSmall(1000);
        assertThat(queue.grow(ALLOWANCE, 1)).isTrue();
    }

    @Test
    void aReaderThatNeverGrowsKeepsItsLargestEntryInMind() {
        noteSmall(5000);

        assertThat(queue.largestEntryBytes()).isEqualTo(LARGE);
    }
}
