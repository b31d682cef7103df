package io.delaywheel.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.spi.Delivery;
import io.delaywheel.wheel.Pointer;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SlotTest {

    private final Slot slot = new Slot(null);
    private final List<Pointer> oneKey = IntStream.range(0, 100)
            .mapToObj(number -> new Pointer(1, 0, number, new UUID(0, number), 0, 7, 10))
            .toList();
    private final Claimed first =
            new Claimed(oneKey.get(0), null, new Delivery(null, null, null, null, null, null, null, false, null));

    @Test
    void aLongQueueBehindAMessageUnderWayIsWaitedForAndNotReadAgainAndAgain() {
        slot.started(first);

        assertThat(pick(oneKey)).isEmpty();
        assertThat(slot.restsUntilMs).isPositive();

        slot.ended(first);

        assertThat(slot.restsUntilMs).isNegative();
        assertThat(slot.headMs).isOne();
    }

    @Test
    void aMessageThatHangsBeforeALongQueueHoldsOtherKeysOnlyBriefly() {
        Pointer otherKey = new Pointer(1, 0, 500, new UUID(1, 0), 0, 8, 10);
        slot.started(first);
        pick(oneKey);

        assertThat(slot.isBusy()).isFalse();
        assertThat(slot.restsUntilMs).isLessThanOrEqualTo(50);
        assertThat(pick(Stream.concat(oneKey.stream(), Stream.of(otherKey)).toList()))
                .containsExactly(otherKey);
    }

    @Test
    void aShortQueueIsSteppedOver() {
        Pointer otherKey = new Pointer(1, 0, 50, new UUID(1, 0), 0, 8, 10);
        slot.started(first);

        assertThat(pick(List.of(oneKey.get(0), oneKey.get(1), otherKey))).containsExactly(otherKey);
        assertThat(slot.isBusy()).isFalse();
        assertThat(slot.restsUntilMs).isNegative();
    }

    private List<Pointer> pick(List<Pointer> read) {
        return slot.pick(read, 64, new Budget(1 << 20), 1_000, 0).pointers();
    }
}
