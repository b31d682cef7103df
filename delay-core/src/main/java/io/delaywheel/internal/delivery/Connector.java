package io.delaywheel.internal.delivery;

import io.delaywheel.internal.delivery.once.Streams;
import io.delaywheel.internal.ledger.Heads;
import io.delaywheel.internal.ledger.Ledger;
import io.delaywheel.internal.ledger.NextMessage;
import io.delaywheel.spi.Publisher;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Connects to destinations ahead of their next message. */
final class Connector implements Gate.Broker {

    private final Ledger ledger;
    private final Publisher publisher;
    private final Streams streams;
    private final Runnable wake;

    Connector(Ledger ledger, Publisher publisher, Streams streams, Runnable wake) {
        this.ledger = ledger;
        this.publisher = publisher;
        this.streams = streams;
        this.wake = wake;
    }

    @Override
    public boolean isUp(DestinationState destination) {
        Availability availability = destination.availability();
        if (!availability.isConnecting() && !publisher.isConnected(destination.to())) {
            destination.shardsDueBy(Heads.NONE - 1).stream()
                    .findFirst()
                    .ifPresent(shard -> connect(destination, shard));
            if (!availability.isConnecting()) {
                return false;
            }
        }
        return availability.confirmConnection();
    }

    @Override
    public List<ShardState> ready(DestinationState destination, List<ShardState> due) {
        Streams.Ready<ShardState> ready = streams.ready(destination.id(), destination.to(), due);
        destination.availability().partlyRefused(ready.refusal());
        return ready.shards();
    }

    /** A producer is opened with the schema of a real message, since one without would lock typed consumers out. */
    private void connect(DestinationState destination, ShardState shard) {
        NextMessage next = ledger.nextMessage(destination.id(), shard.lease());
        if (next.finding() == NextMessage.Finding.MESSAGE) {
            CompletableFuture<Void> connection = publisher.connect(destination.to(), next.schema());
            destination.availability().connecting(connection);
            connection.whenComplete((unused, error) -> wake.run()).exceptionally(error -> null);
            return;
        }
        if (next.finding() == NextMessage.Finding.NOTHING) {
            destination.foundEmpty(shard);
        }
        wake.run();
    }
}
