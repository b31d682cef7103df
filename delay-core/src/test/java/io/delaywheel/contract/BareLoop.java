package io.delaywheel.contract;

import io.delaywheel.internal.delivery.DeliveryLoop;
import io.delaywheel.internal.lease.LeaseKeeper;
import io.delaywheel.internal.ledger.Ledger;
import io.delaywheel.internal.tables.Store;

/** A delivery loop that owns every shard, with no cascade and no survey but those that a test asks for. */
final class BareLoop {

    final LeaseKeeper leases;
    final Ledger ledger;
    final DeliveryLoop loop;

    BareLoop(Store store, Outbox outbox, Heard heard) {
        leases = new LeaseKeeper(store, () -> {});
        ledger = new Ledger(store);
        loop = new DeliveryLoop(
                ledger, leases, outbox, heard, new DeliveryLoop.Calls(() -> {}, () -> {}, () -> {}), null);
        leases.tick();
        turn();
    }

    /** Tells the loop of the first few destinations in the tables. */
    void survey() {
        ledger.survey(Long.MIN_VALUE).heads().forEach(head -> loop.hint(head.lane(), head.dueMs()));
    }

    long turn() {
        return loop.turn(() -> true);
    }

    /** Turns and settles until there is nothing to do. */
    void run() {
        boolean more = true;
        while (more) {
            more = turn() == 0;
            more |= loop.write();
        }
    }
}
