package io.delaywheel.benchmarks.faults;

import static io.delaywheel.benchmarks.rig.Version.CHECKOUT;
import static io.delaywheel.benchmarks.rig.Version.RELEASE;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RolloutTest {
    private final Rollout both = new Rollout(List.of(RELEASE, CHECKOUT));

    @BeforeEach
    void startThreeNodes() {
        List.of("a", "b", "c").forEach(node -> both.next(node, node + ".1"));
    }

    @Test
    void theFirstNodeStartsOnTheRelease() {
        assertThat(both.instances()).isEqualTo(Map.of("a.1", RELEASE, "b.1", CHECKOUT, "c.1", RELEASE));
    }

    @Test
    void aNodeIsUpgradedAndRolledBack() {
        assertThat(List.of(both.next("a", "a.2"), both.next("a", "a.3"))).containsExactly(CHECKOUT, RELEASE);
    }

    @Test
    void theLastNodeOnAVersionKeepsIt() {
        assertThat(both.next("b", "b.2")).isEqualTo(CHECKOUT);
    }

    @Test
    void aSingleVersionNeverChanges() {
        Rollout single = new Rollout(List.of(CHECKOUT));

        assertThat(List.of(single.next("a", "a.1"), single.next("b", "b.1"), single.next("a", "a.2")))
                .containsOnly(CHECKOUT);
    }
}
