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

class GateTest implements Gate.Producers {

    private static final EngineSettings SETTINGS = EngineSettings.DEFAULTS;

    private final Fixtures time = new Fixtures();
    private final DestinationState destination = time.destination(SETTINGS);
    private final Gate gate = new Gate(SETTINGS, time, this);
    private final List<Lease> leases =
            IntStream.range(0, 64).mapToObj(Fixtures::lease).toList();

    private Predicate<ShardState> hasProducer = shard -> true;

    @Override
    public List<ShardState> ready(DestinationState asked, List<ShardState> due) {
        return due.stream().filter(hasProducer).toList();
    }

    @Test
    void onlyWhatIsDueIsClaimedAndTheMostOverdueFirst() {
        destination.dueAt(leases.get(1), time.nowMs(), false);
        destination.dueAt(leases.get(2), time.nowMs() + 1, false);
        destination.dueAt(leases.get(3), time.nowMs() - 1, false);

        ClaimRequest request = admit().orElseThrow();

        assertThat(request.leases()).containsExactly(leases.get(3), leases.get(1));
        assertThat(request.quota()).as("its first allowance, for two shards").isEqualTo(256);
    }

    @Test
    void nothingIsClaimedWhilePausedOrWithoutAProducer() {
        destination.flows(new Operations.Flow(true, null));
        allDue();
        assertThat(admit()).isEmpty();

        destination.flows(Operations.Flow.FREE);
        allDue();

        hasProducer = shard -> shard.lease().shard() == 5;
        assertThat(admit().orElseThrow().leases()).containsExactly(leases.get(5));
    }

    @Test
    void aShardWhoseLeaseHasRunOutIsNotClaimed() {
        destination.dueAt(new Lease(new Leases.Shard(0, UUID.randomUUID(), 1), () -> time.elapsedMs < 10), 0, false);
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
        assertThat(new Memory(1 << 24, null).shared.roomFor(destination).firstBytes())
                .as("one probe at a time")
                .isZero();
        destination.answered(answers(twoKeys, PublishResult.ACKNOWLEDGED));
        assertThat(admit().orElseThrow().shards()).hasSize(64);
        assertThat(time.outages).containsExactly("down: quota", "up");
    }

    @Test
    void aSlowDestinationHasAboutASecondOfMessagesUnderWay() {
        allDue();
        destination.load().measured(512, 2_560);
        assertThat(gate.admit(destination).orElseThrow().most()).isEqualTo(200);

        destination.load().measured(1, 20);
        assertThat(gate.admit(destination).orElseThrow().most())
                .as("a few say nothing")
                .isEqualTo(200);
        destination.load().measured(200, 20);
        assertThat(gate.admit(destination).orElseThrow().most()).isEqualTo(SETTINGS.batchSize());
    }

    @Test
    void aBurstIsClaimedAFewShardsAtATimeAndInTurn() {
        allDue();
        destination.load().measured(1_000, 10);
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
        destination.flows(new Operations.Flow(false, 2.0));
        allDue();
        assertThat(admit().orElseThrow().quota()).isOne();

        destination.claimed(
                new Claim(0, destination.flow(), List.of(), List.of(), List.of(), List.of(), true, 0, Map.of()));

        time.elapsedMs = 124;
        assertThat(admit()).isEmpty();
        time.elapsedMs = 125;
        assertThat(admit()).isPresent();
    }

    private void allDue() {
        leases.forEach(lease -> destination.dueAt(lease, 0, false));
    }

    private Optional<ClaimRequest> admit() {
        return gate.admit(destination).map(pass -> pass.request(SETTINGS.batchSize(), new ClaimRequest.Room(1, 1)));
    }
}
