package io.delaywheel.internal.ledger;

import io.delaywheel.spi.Deduplication;

/**
 * Where the deduplicated stream of one shard stands.
 *
 * @param highestSent the highest sequence id that the broker may have from this producer name
 * @param mayOweReplay whether stamped messages may be waiting for a replay
 * @param behind whether the stored stream is behind the broker, which only a restored database can be
 */
public record StreamPosition(
        String producer, Deduplication deduplication, long highestSent, boolean mayOweReplay, boolean behind) {

    StreamPosition foundBehind() {
        return new StreamPosition(producer, deduplication, highestSent, mayOweReplay, true);
    }

    StreamPosition at(long sent, boolean owing) {
        return new StreamPosition(producer, deduplication, sent, owing, behind);
    }
}
