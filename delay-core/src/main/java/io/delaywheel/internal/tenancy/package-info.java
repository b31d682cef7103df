/**
 * The wheels of an engine: opening them, and finding the one that a call is for.
 *
 * <ul>
 *   <li><b>A router keeps a transaction on its first target, whatever the key says later:</b> The connection that the
 *       thread holds decides, by its URL, catalog and schema.
 *   <li><b>A replica, a second pool and a copy all show the same wheel id:</b> One that takes no writes is a replica.
 *       For the others, a row is written through one and looked for through the other.
 *   <li><b>A database that hangs holds up no other:</b> {@code SharedThreads} grows while steps wait.
 *       {@code SharedMemory} grants a loop at most half of what the others leave.
 *   <li><b>Idle tenants are cheap:</b> {@code Pace} slows the polls, heartbeats and upkeep where there are more than
 *       four wheels.
 *   <li><b>No transaction spans a move's two databases:</b> Each batch is noted in the new wheel as it is inserted,
 *       and deleted from the old before the next is read.
 *   <li><b>Old code must not deliver from a half-moved wheel:</b> {@code MoveLock} poses as an instance that owns all
 *       shards, with a lease of 50 years.
 * </ul>
 */
@NullMarked
package io.delaywheel.internal.tenancy;

import org.jspecify.annotations.NullMarked;
