package io.delaywheel.internal.delivery;

import io.delaywheel.DelayId;
import io.delaywheel.Destination;
import io.delaywheel.EngineSettings;
import io.delaywheel.Metadata;
import io.delaywheel.Operations;
import io.delaywheel.Payload;
import io.delaywheel.internal.WheelClock;
import io.delaywheel.internal.lease.Lease;
import io.delaywheel.internal.ledger.Answer;
import io.delaywheel.internal.ledger.Claim;
import io.delaywheel.internal.ledger.Claimed;
import io.delaywheel.internal.ledger.Entry;
import io.delaywheel.internal.ledger.Heads;
import io.delaywheel.internal.tables.Leases;
import io.delaywheel.internal.wheel.Pointer;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.DeliveryListener;
import io.delaywheel.spi.PublishResult;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The values that the loop's parts work on, without a database. */
final class Fixtures implements WheelClock {

    static final Destination ORDERS = Destination.of("orders");

    final List<String> outages = new ArrayList<>();
    long elapsedMs;

    @Override
    public long nowMs() {
        return 1_000 + elapsedMs;
    }

    @Override
    public long elapsedMs() {
        return elapsedMs;
    }

    DestinationState destination(EngineSettings settings) {
        return new DestinationState(
                new Heads.Active(1, ORDERS, Operations.Flow.FREE), settings, this, new Outages(new DeliveryListener() {
                    @Override
                    public void destinationDown(Destination to, String reason) {
                        outages.add("down: " + reason);
                    }

                    @Override
                    public void destinationUp(Destination to) {
                        outages.add("up");
                    }
                }));
    }

    static Lease lease(int shard) {
        return new Lease(new Leases.Shard(shard, UUID.randomUUID(), 1), () -> true);
    }

    static Claimed message(Lease lease, long key, int bytes) {
        UUID id = UUID.randomUUID();
        return new Claimed(
                Entry.of(new Pointer(1, lease.shard(), 0, id, 0, key, bytes)),
                lease,
                new Delivery(
                        DelayId.of(id.toString()),
                        ORDERS,
                        Instant.EPOCH,
                        null,
                        null,
                        Payload.of(new byte[1]),
                        Metadata.NONE,
                        false,
                        null),
                0);
    }

    static Claim claim(List<Claimed> messages, Claim.ShardReport... reports) {
        return new Claim(0, Operations.Flow.FREE, messages, List.of(), List.of(), List.of(reports), false, 0, Map.of());
    }

    static List<Answer> answers(List<Claimed> messages, PublishResult result) {
        return Answer.of(messages, Collections.nCopies(messages.size(), result), 0);
    }
}
