package io.delaywheel.internal.ledger;

import java.util.List;

/**
 * How a settlement ended. Retries and the answers of lost shards are in neither list.
 *
 * @param locked the answers that have to wait for somebody's lock
 */
public record Settled(List<Answer> done, List<Answer> locked) {}
