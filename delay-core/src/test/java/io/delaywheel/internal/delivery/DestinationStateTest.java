package io.delaywheel.internal.delivery;

import static io.delaywheel.internal.delivery.Fixtures.answers;
import static io.delaywheel.internal.delivery.Fixtures.claim;
import static io.delaywheel.internal.delivery.Fixtures.message;
import static io.delaywheel.internal.ledger.ClaimRequest.KeyState.HELD;
import static io.delaywheel.internal.ledger.ClaimRequest.KeyState.RETRY;
import static io.delaywheel.internal.ledger.ClaimRequest.KeyState.UNDER_WAY;
import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.EngineSettings;
import io.delaywheel.internal.lease.Lease;
import io.delaywheel.internal.ledger.Claim;
import io.delaywheel.internal.ledger.Claimed;
import io.delaywheel.internal.ledger.Floor;
import io.delaywheel.internal.ledger.Heads;
import io.delaywheel.spi.PublishResult;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DestinationStateTest {

    private static final EngineSettings SETTINGS = EngineSettings.DEFAULTS;

    private static final Floor FLOOR = new Floor(5, UUID.randomUUID());

    private final Fixtures time = new Fixtures();
    private final DestinationState destination = time.destination(SETTINGS);
    private final Lease lease = Fixtures.lease(0);
    private final List<Claimed> first = List.of(message(lease, 7, 10));
    private ShardState shard;

    @BeforeEach
    void claimTheFirst() {
        destination.dueAt(lease, 0, false);
        shard = destination.shardsDueBy(0).get(0);
        destination.claimed(claim(first));
    }

    @Test
    void aLongQueueBehindAMessageUnderWayIsWaitedForAndNotReadAgainAndAgain() {
        destination.claimed(claim(List.of(), queued(99)));
        assertThat(shard.isResting(0)).isTrue();

        destination.answered(answers(first, PublishResult.ACKNOWLEDGED));

        assertThat(shard.isResting(0)).isFalse();
        assertThat(shard.headMs()).isOne();
    }

    @Test
    void aMessageThatHangsBeforeALongQueueHoldsOtherKeysOnlyBriefly() {
        destination.claimed(claim(List.of(), queued(99)));

        assertThat(shard.isBusy()).isFalse();
        assertThat(shard.isResting(50)).isFalse();
    }

    @Test
    void aShortQueueCausesNoRest() {
        destination.claimed(claim(List.of(), queued(1)));

        assertThat(shard.isBusy()).isFalse();
        assertThat(shard.isResting(0)).isFalse();
    }

    @Test
    void aFailedKeyIsHeldTwiceAsLongEachTimeAndFreedByASuccess() {
        assertThat(shard.request(0).keys()).isEqualTo(Map.of(7L, UNDER_WAY));
        long waitMs = SETTINGS.firstBackoff().toMillis();
        for (int failure = 0; failure < 3; failure++, waitMs *= 2) {
            destination.answered(answers(first, PublishResult.notSent("full")));
            assertThat(shard.request(waitMs - 1).keys()).isEqualTo(Map.of(7L, HELD));
            assertThat(shard.request(waitMs).keys()).isEqualTo(Map.of(7L, RETRY));
            destination.claimed(claim(first));
        }
        destination.answered(answers(first, PublishResult.ACKNOWLEDGED));

        assertThat(shard.request(0).keys()).isEmpty();
        assertThat(destination.load().bytes()).isZero();
        assertThat(time.outages).as("one key is no outage").isEmpty();
    }

    @Test
    void anAnswerUnderAFormerLeaseFreesItsMemoryAndHoldsNoKey() {
        destination.dueAt(Fixtures.lease(0), 0, false);

        destination.answered(answers(first, PublishResult.notSent("The lease ran out")));

        assertThat(destination.load().bytes()).isZero();
        assertThat(destination.shardsDueBy(0).get(0).request(0).keys()).isEmpty();
    }

    @Test
    void aFailedMessageIsInSightAgainAtThePollAfterItsBackOff() {
        destination.claimed(claim(List.of(), queued(0)));
        destination.answered(answers(first, PublishResult.notSent("full")));
        destination.polled();
        assertThat(destination.review(0).claimable()).isFalse();

        time.elapsedMs = destination.review(0).retryAtMs();
        assertThat(time.elapsedMs).isEqualTo(SETTINGS.firstBackoff().toMillis());
        destination.polled();
        assertThat(destination.review(0).claimable()).isTrue();
    }

    @Test
    void aFloorSinksForAnEarlierPointerAndForANewOneOfTheSameTime() {
        destination.claimed(claim(List.of(), queued(0)));
        destination.dueAt(lease, 5, false);
        destination.dueAt(lease, 6, true);
        assertThat(shard.request(0).floor()).isEqualTo(FLOOR);

        destination.dueAt(lease, 5, true);
        assertThat(shard.request(0).floor()).isEqualTo(Floor.at(5));
        destination.dueAt(lease, 4, false);
        assertThat(shard.request(0).floor()).isEqualTo(Floor.at(4));
        destination.doubtFloors();
        assertThat(shard.request(0).floor()).isEqualTo(Floor.BOTTOM);
    }

    private Claim.ShardReport queued(int count) {
        return new Claim.ShardReport(
                lease, FLOOR, Heads.NONE, Heads.NONE, false, 0, count, count, 1, Set.of(), Set.of());
    }
}
