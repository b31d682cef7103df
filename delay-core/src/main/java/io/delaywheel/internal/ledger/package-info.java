/**
 * Heads, claim, settle and end: whole transactions that take and give values.
 *
 * <p>{@code Endings.end} is the one place where a message is deleted, whether it is delivered, cancelled, replaced,
 * expired or discarded. It writes the history too. To know how far that is complete, each change of a shard's owner
 * notes the new epoch in {@code delay_lease.recorded}, which older code does not.
 *
 * <p>On PostgreSQL a message is looked up by key once. Each later step goes straight to its row by address
 * ({@code ctid}), checks what it finds there, and falls back on the key. A batch of 64 or more also leaves out the
 * locking reads: its write takes the locks, and checks that it met exactly the versions that it expected. If not, or
 * after 20 ms of waiting, the transaction is rolled back and run the careful way.
 *
 * <h2>Races</h2>
 *
 * <ul>
 *   <li><b>A long transaction commits rows that are already behind:</b> A claim starts at the earliest pointer, or at
 *       a floor that the same statement lowers to what has arrived.
 *   <li><b>An open cancel locks a row and may roll back:</b> The row and its key are stepped over. A pointer goes only
 *       when a plain read shows its message gone or at a higher version.
 *   <li><b>A message is moved, perhaps there and back:</b> A move raises the version, and a claim compares versions
 *       under the row's lock.
 *   <li><b>An earlier message is still on a coarser level:</b> The statement that reads the pointers also reads the
 *       earliest time still to cascade, and nothing past it is claimed.
 *   <li><b>A publish times out but was stored:</b> Nothing clears the mark of an attempt, so the message is never
 *       answered {@code CANCELLED}.
 *   <li><b>The broker is down:</b> Nothing is claimed until a producer is connected, so the rest stays cancellable.
 *   <li><b>A send reuses the name of a claimed message:</b> The send moves the name aside and stores a new message.
 *   <li><b>Open transactions replace a name without a break, so a claim always finds it locked:</b> After the longest
 *       wait a send moves the holder to an internal name, where no send locks it.
 *   <li><b>On MySQL, reusing the first name locks the gap where unnamed messages go:</b> The caller first writes an
 *       index entry just before the name, which ends that gap.
 *   <li><b>Calls that each send many names cross:</b> On PostgreSQL the bulk insert locks the holders in the caller's
 *       order, as single sends would. On MySQL a caller's transaction inserts the rows unnamed and then names them, so
 *       a clash locks no gap.
 *   <li><b>The first user of a topic or schema rolls back:</b> Shared rows are keyed by their content, and cached only
 *       once another transaction has seen them.
 *   <li><b>An owner freezes just before its commit:</b> Each write checks the epoch under the lease row's lock, and
 *       the server ends a transaction that is silent for nearly a lease.
 * </ul>
 *
 * <h2>Finding what is due</h2>
 *
 * <p>The cost of a turn follows what is due. Memory holds the head of each lane, and a destination is looked at only
 * when a head comes due, a wait ends or a batch is settled. Only a read of the lane raises a head. Three sources lower
 * it:
 *
 * <ul>
 *   <li><b>Hints:</b> This instance's own sends, moves and cascades. At their commit.
 *   <li><b>The poll:</b> What others have written since the last one. Every poll interval.
 *   <li><b>The survey:</b> Every head, some hundred to a page. At once after a start, a gain of shards or an outage;
 *       then slowly, on the cascade's thread.
 * </ul>
 *
 * <p>On PostgreSQL the poll is exact. Each pointer records the transaction that wrote it, by a column default that
 * older code fills too, and the poll reads the transactions that have ended between two snapshots. Elsewhere, and
 * until the additions are there, it reads the messages whose id is new. That misses moves, slow commits and senders
 * with a wrong clock, so there the survey reads a page every poll interval.
 *
 * <p>An exact poll also gives each lane a floor: its first pointer at the last claim, lowered by all that has arrived
 * since. A claim starts there, and so does not walk the deleted rows that an old snapshot keeps. The coarse levels
 * have no floor, since a record of arrivals would be one more index on the largest tables.
 */
@NullMarked
package io.delaywheel.internal.ledger;

import org.jspecify.annotations.NullMarked;
