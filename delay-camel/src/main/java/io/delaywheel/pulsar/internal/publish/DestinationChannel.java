package io.delaywheel.pulsar.internal.publish;

import io.delaywheel.PayloadSchema;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.PublishResult;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Publishes to one destination, and owns the producers for that. */
public interface DestinationChannel {

    boolean isConnected();

    CompletableFuture<Void> connect(@Nullable PayloadSchema schema);

    CompletableFuture<List<PublishResult>> publish(List<Delivery> messages, BooleanSupplier owned);

    /** Closes the producers that carry these messages, so that the client cannot send them later. */
    void abandon(List<Delivery> messages);

    /** Frees what the next owner of a shard or a waiting shard needs, even while this instance cannot reach its database. */
    default void releaseUnneeded() {}

    CompletableFuture<Void> close();
}
