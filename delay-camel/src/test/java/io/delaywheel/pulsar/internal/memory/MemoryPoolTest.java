package io.delaywheel.pulsar.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MemoryPoolTest {

    private final MemoryPool pool = new MemoryPool(32);
    private final MemoryPool.Account first = pool.newAccount();
    private final MemoryPool.Account second = pool.newAccount();

    @Test
    void aHolderMayTakeWhatTheOthersLeave() {
        first.add(20);

        assertThat(first.allowanceBytes()).isEqualTo(32);
        assertThat(second.allowanceBytes()).isEqualTo(12);
    }

    @Test
    void nobodyStarvesBesideAHolderOfEverything() {
        first.add(32);

        assertThat(second.allowanceBytes()).isEqualTo(4);
    }

    @Test
    void releasingMoreThanIsHeldGivesBackOnlyThat() {
        first.add(10);
        first.release(15);

        assertThat(second.allowanceBytes()).isEqualTo(32);
    }
}
