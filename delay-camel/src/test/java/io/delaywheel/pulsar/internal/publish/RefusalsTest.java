package io.delaywheel.pulsar.internal.publish;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RefusalsTest {

    private static final long LATER_NS = MINUTES.toNanos(6);

    private final Refusals<Integer> refusals = new Refusals<>();

    private List<Integer> free() {
        return IntStream.range(0, 100)
                .filter(i -> !refusals.mustWait(i))
                .boxed()
                .toList();
    }

    private void refuseAll() {
        IntStream.range(0, 100).forEach(i -> refusals.refused(i, 0));
    }

    @Test
    void oneThatIsRefusedAgainGoesToTheBack() {
        refuseAll();
        refusals.giveTurn(0);
        refusals.refused(0, 0);

        refusals.giveTurn(0);

        assertThat(free()).containsExactly(1);
    }

    @Test
    void aNewRefusalDoesNotWaitForAllTheOldOnes() {
        refuseAll();
        refusals.refused(100, LATER_NS);

        refusals.giveTurn(LATER_NS);
        refusals.giveTurn(LATER_NS);

        assertThat(refusals.mustWait(100)).isFalse();
        assertThat(free()).containsExactly(0);
    }

    @Test
    void aRecoveryLetsManyAskAgain() {
        refuseAll();

        refusals.recovered(0);

        assertThat(free()).hasSize(Refusals.TURNS_PER_RECOVERY);
    }
}
