package io.delaywheel.pulsar;

import java.util.List;

/** A handler that takes all updates of one freshness check together. With a checkpoint, they share one transaction. */
@FunctionalInterface
public interface CompactedBatchHandler<T> extends CompactedHandler<T> {

    /**
     * Takes up to {@link CompactedOptions#batchSize()} updates of different keys. If this throws, they come again one
     * to a call, so that a bad one holds up no other.
     */
    void onUpdates(List<Update<T>> updates) throws Exception;

    @Override
    default void onUpdate(Update<T> update) throws Exception {
        onUpdates(List.of(update));
    }
}
