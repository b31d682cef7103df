package io.delaywheel.internal.ledger;

import static io.delaywheel.internal.ledger.ClaimRequest.KeyState.HELD;
import static io.delaywheel.internal.ledger.ClaimRequest.KeyState.RETRY;
import static io.delaywheel.internal.ledger.ClaimRequest.KeyState.UNDER_WAY;
import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.internal.lease.Lease;
import io.delaywheel.internal.tables.Leases;
import io.delaywheel.internal.wheel.Pointer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class SelectionTest {

    private static final long NOW_MS = 1_000;

    private final Lease lease = new Lease(new Leases.Shard(0, UUID.randomUUID(), 1), () -> true);

    @Test
    void aQueueBehindAMessageUnderWayIsSteppedOver() {
        List<Entry> read = List.of(entry(0, 7), entry(1, 7), entry(2, 7), entry(50, 8));

        Selection selection =
                select(read, Map.of(7L, UNDER_WAY), Set.of(read.get(0).id()), 64);

        assertThat(selection.picked()).containsExactly(read.get(3));
        assertThat(selection.report())
                .isEqualTo(new Claim.ShardReport(
                        lease,
                        new Floor(0, read.get(0).id()),
                        Heads.NONE,
                        Heads.NONE,
                        false,
                        1,
                        2,
                        2,
                        1,
                        Set.of(),
                        Set.of()));
    }

    @Test
    void nothingEarlyIsPickedAndItsTimeIsTheNextHead() {
        List<Entry> read = List.of(entry(NOW_MS, 1), entry(NOW_MS + 1, 2));

        Selection selection = select(read, Map.of(), Set.of(), 64);

        assertThat(selection.picked()).containsExactly(read.get(0));
        assertThat(selection.report().nextHeadMs()).isEqualTo(NOW_MS + 1);
    }

    @Test
    void keysThatAreTriedAgainCrowdOutNoOthers() {
        List<Entry> read = List.of(entry(0, 1), entry(1, 2), entry(2, 3));

        Selection selection = select(read, Map.of(1L, RETRY, 2L, RETRY), Set.of(), 1);

        assertThat(selection.picked()).containsExactly(read.get(0), read.get(2));
        assertThat(selection.report().nextHeadMs()).isOne();
    }

    @Test
    void aHeldKeyCountsAsGoneOnlyWhenAllWasRead() {
        List<Entry> read = List.of(entry(0, 1), entry(1, 1));
        Map<Long, ClaimRequest.KeyState> keys = Map.of(1L, HELD, 2L, HELD);

        assertThat(select(read, keys, Set.of(), 2).report().goneKeys()).containsExactly(2L);
        Claim.ShardReport cut = select(read, keys, Set.of(), 1).report();
        assertThat(cut.goneKeys()).isEmpty();
        assertThat(cut.nextHeadMs()).as("the next claim reads further").isOne();
    }

    @Test
    void aMessageLargerThanAllMemoryFitsWhenAllOfItIsFree() {
        List<Entry> read = List.of(entry(0, 1), entry(1, 2));
        Budget.Share all = share(new Budget(5, 5));
        Budget.Share most = share(new Budget(4, 5));

        assertThat(select(new NearEnd(read, Heads.NONE), Map.of(), Set.of(), 64, all)
                        .picked())
                .containsExactly(read.get(0));
        assertThat(all.refusedBytes()).isZero();
        assertThat(select(new NearEnd(read, Heads.NONE), Map.of(), Set.of(), 64, most)
                        .picked())
                .isEmpty();
        assertThat(most.refusedBytes()).isEqualTo(5);
    }

    @Test
    void whatLiesBehindAHoldOrACascadeIsReportedAsStalled() {
        List<Entry> read = List.of(entry(1, 1), entry(2, 2), entry(3, 3));
        assertThat(select(read, Map.of(2L, HELD), Set.of(), 64).report().stalledFromMs())
                .isEqualTo(2);

        Selection barred = select(new NearEnd(read, 3), Map.of(), Set.of(), 64, share(new Budget(1 << 20, 1 << 20)));
        assertThat(barred.picked()).isEqualTo(read.subList(0, 2));
        assertThat(barred.report().stalledFromMs()).isEqualTo(3);
    }

    private Selection select(List<Entry> read, Map<Long, ClaimRequest.KeyState> keys, Set<UUID> underWay, int quota) {
        return select(new NearEnd(read, Heads.NONE), keys, underWay, quota, share(new Budget(1 << 20, 1 << 20)));
    }

    private Selection select(
            NearEnd end, Map<Long, ClaimRequest.KeyState> keys, Set<UUID> underWay, int quota, Budget.Share share) {
        return Selection.of(
                new ClaimRequest.Shard(lease, Floor.BOTTOM, 0, keys, underWay), end, null, quota, share, NOW_MS);
    }

    private static Budget.Share share(Budget budget) {
        return new Budget.Left(budget).shareOf(new ClaimRequest.Room(1 << 20, 1 << 20));
    }

    private static Entry entry(long dueMs, long key) {
        return Entry.of(new Pointer(1, 0, dueMs, UUID.randomUUID(), 0, key, 10));
    }
}
