package io.delaywheel.internal.delivery;

import static io.delaywheel.internal.delivery.Fixtures.answers;
import static io.delaywheel.internal.delivery.Fixtures.claim;
import static io.delaywheel.internal.delivery.Fixtures.message;
import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.EngineSettings;
import io.delaywheel.Operations;
import io.delaywheel.internal.lease.Lease;
import io.delaywheel.internal.ledger.Claim;
import io.delaywheel.internal.ledger.ClaimRequest;
import io.delaywheel.internal.ledger.Claimed;
import io.delaywheel.internal.tables.Leases;
import io.delaywheel.spi.PublishResult;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GateTest implements Gate.Broker {

    private static final EngineSettings SETTINGS = EngineSettings.DEFAULTS;
    private static final long MEMORY = SETTINGS.maxInFlightBytes();

    private final Fixtures time = new Fixtures();
    private final DestinationState destination = time.destination(SETTINGS);
    private final Gate gate = new Gate(SETTINGS, time, this);
    private final List<Lease> leases =
            IntStream.range(0, 64).mapToObj(Fixtures::lease).toList();
    private boolean up = true;
    private Predicate<ShardState> hasProducer = shard -> true;

    @Override
    public boolean isUp(DestinationState asked) {
        return up;
    }

    @Override
    public List<ShardState> ready(DestinationState asked, List<ShardState> due) {
        return due.stream().filter(hasProducer).toList();
    }

    @Test
    void onlyWhatIsDueIsClaimedAndTheMostOverdueFirst() {
        destination.dueAt(leases.get(1), time.nowMs());
        destination.dueAt(leases.get(2), time.nowMs() + 1);
        destination.dueAt(leases.get(3), time.nowMs() - 1);

        ClaimRequest request = admit().orElseThrow();

        assertThat(request.leases()).containsExactly(leases.get(3), leases.get(1));
        assertThat(request.quota()).isEqualTo(SETTINGS.batchSize() / 2);
        assertThat(request.maxBytes()).isEqualTo(MEMORY / 2);
        assertThat(request.paced()).isFalse();
    }

    @Test
    void nothingIsClaimedWhilePausedUnreachableOrWithoutAProducer() {
        destination.polled(new Operations.Flow(true, null));
        allDue();
        assertThat(admit()).isEmpty();

        destination.polled(Operations.Flow.FREE);
        allDue();
        up = false;
        assertThat(admit()).isEmpty();

        up = true;
        hasProducer = shard -> shard.lease().shard() == 5;
        assertThat(admit().orElseThrow().leases()).containsExactly(leases.get(5));
    }

    @Test
    void aShardWhoseLeaseHasRunOutIsNotClaimed() {
        destination.dueAt(new Lease(new Leases.Shard(0, UUID.randomUUID(), 1), () -> time.elapsedMs < 10), 0);
        assertThat(admit()).isPresent();

        time.elapsedMs = 10;

        assertThat(admit()).isEmpty();
    }

    @Test
    void aFailingDestinationBacksOffAndIsThenProbedWithTwoMessages() {
        allDue();
        List<Claimed> twoKeys = List.of(message(leases.get(0), 1, 10), message(leases.get(1), 2, 10));
        destination.claimed(claim(twoKeys));
        destination.answered(answers(twoKeys, PublishResult.notSent("quota")));
        assertThat(time.outages).containsExactly("down: quota");
        assertThat(admit()).isEmpty();

        time.elapsedMs += SETTINGS.firstBackoff().toMillis();
        ClaimRequest probe = admit().orElseThrow();
        assertThat(probe.shards().size() * probe.quota()).isEqualTo(2);

        destination.claimed(claim(twoKeys));
        assertThat(admit()).as("one probe at a time").isEmpty();
        destination.answered(answers(twoKeys, PublishResult.ACKNOWLEDGED));
        assertThat(admit().orElseThrow().shards()).hasSize(64);
        assertThat(time.outages).containsExactly("down: quota", "up");
    }

    @Test
    void aDestinationTakesHalfTheMemoryAtMostAndAnIdleOneAlwaysGetsSome() {
        allDue();
        assertThat(gate.admit(destination, time.nowMs(), MEMORY).orElseThrow().maxBytes())
                .isEqualTo(256 * 1024);

        destination.claimed(claim(List.of(message(leases.get(0), 1, (int) (MEMORY / 2)))));

        assertThat(gate.admit(destination, time.nowMs(), destination.bytesUnderWay()))
                .isEmpty();
    }

    @Test
    void aBurstIsClaimedAFewShardsAtATimeAndInTurn() {
        allDue();
        destination.claimed(claim(IntStream.range(0, SETTINGS.batchSize())
                .mapToObj(key -> message(leases.get(63), key, 1))
                .toList()));

        List<Lease> first = admit().orElseThrow().leases();
        List<Lease> second = admit().orElseThrow().leases();

        assertThat(first).hasSize(16).doesNotContain(leases.get(63));
        assertThat(second).hasSize(16).doesNotContainAnyElementsOf(first);
    }

    @Test
    void aDestinationThatMetItsRateWaitsAQuarterOfTheTimeBetweenTwoMessages() {
        destination.polled(new Operations.Flow(false, 2.0));
        allDue();
        assertThat(admit().orElseThrow().paced()).isTrue();

        destination.claimed(new Claim(0, List.of(), List.of(), List.of(), List.of(), true, Map.of()));

        time.elapsedMs = 124;
        assertThat(admit()).isEmpty();
        time.elapsedMs = 125;
        assertThat(admit()).isPresent();
    }

    private void allDue() {
        leases.forEach(lease -> destination.dueAt(lease, 0));
    }

    private Optional<ClaimRequest> admit() {
        return gate.admit(destination, time.nowMs(), 0);
    }
}
