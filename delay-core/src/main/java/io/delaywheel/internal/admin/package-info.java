/**
 * The operators' writes, inspection and search.
 *
 * <h2>How much a query reads</h2>
 *
 * <ul>
 *   <li>A search runs in due order; a tag with over 20,000 messages comes in runs of that many. One without id, name
 *       or tag leaves out parked messages. Like the timeline, it has a series only once its next occurrence is stored.
 *   <li>The summary knows every destination that has a pause, a rate, parked messages, or messages due within about
 *       two minutes, and up to 100 whose messages lie further ahead. One with nothing stored is left out, or comes
 *       last in a page. Only while a coarse level holds over 10,000 messages may such destinations be among those 100.
 *   <li>On the finest level, destinations with up to 5,000 messages are read whole and together, in a few statements
 *       for all of them. Each larger one takes a few statements of its own.
 *   <li>Every count has an {@code accuracy}. A timeline reads up to 250,000 messages on each coarse level, and as many
 *       of the larger destinations on the finest. What fits is {@code EXACT}. More is {@code ESTIMATED} (≈) from some
 *       of the shards, which misleads if a few keys hold most messages. If not even one shard fits, as with over 16
 *       million on a coarse level, the counts are {@code AT_LEAST} (≥) and can be far too low. Counts by destination
 *       read as many, and are {@code AT_LEAST} once a shard has over 3,900 on a coarse level.
 * </ul>
 */
@NullMarked
package io.delaywheel.internal.admin;

import org.jspecify.annotations.NullMarked;
