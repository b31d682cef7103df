/**
 * The loop, its gate and the state of each destination. It has no SQL and no connection.
 *
 * <h2>The way out</h2>
 *
 * <ul>
 *   <li><b>{@code Cascade}:</b> Has the {@code Ledger} move its {@code Pointer} down, until that lies on the finest
 *       level.
 *   <li><b>{@code LookAhead}:</b> Learns of it, and lowers the head of its lane in the {@code DestinationState}.
 *   <li><b>{@code DeliveryLoop}:</b> Looks at its destination when the {@code Agenda} says so. {@code Connector} opens
 *       the producers.
 *   <li><b>{@code Claimer}:</b> Has the {@code ClaimQueue} plan a claim for many destinations, with a
 *       {@code ClaimRequest} for each that the {@code Gate} admits.
 *   <li><b>{@code Ledger.claim}:</b> Runs a {@code ClaimTransaction}: {@code Selection} picks pointers,
 *       {@code RowAccess} reads, locks and marks their rows, and {@code Stamping} adds sequence ids. Each message
 *       comes back as a {@code Claimed}, which holds the {@code Delivery}.
 *   <li><b>{@code GuardedPublisher}:</b> Hands the deliveries of the {@code Batch} to {@code PulsarPublisher}, which
 *       gives a {@code PublishResult} for each.
 *   <li><b>{@code SettlementWriter}:</b> Makes an {@code Answer} of each result, with its {@code Verdict}: delete,
 *       retry or park.
 *   <li><b>{@code Ledger.settle}:</b> Runs a {@code SettleTransaction}, which calls {@code Endings.end} with the fate
 *       {@code DELIVERED}.
 *   <li><b>{@code Settler}:</b> Tells the {@code DestinationState}, which frees or holds the message's key, and then
 *       the listeners.
 * </ul>
 *
 * <h2>Sharing the loop</h2>
 *
 * <ul>
 *   <li><b>Claims:</b> Destinations with little due share one claim, which goes first. Those with a backlog then get
 *       one claim in turn, so live traffic waits for one large claim at most. A claim stops once it has 4 MB.
 *   <li><b>Memory:</b> Three quarters of {@code max-in-flight-size} go to destinations in turn, at most half of it to
 *       one. The last quarter serves small claims while the rest is taken. A message that exceeds the three quarters
 *       has them to itself.
 *   <li><b>Messages under way:</b> A destination may have what the broker took from it in about a second, 512 at
 *       first. The rest stays cancellable.
 *   <li><b>Connections:</b> A first connection for a message that is due within 2 s starts at once, 64 at a time.
 *       Earlier ones are paced to 100 a second, and retries that fail to 20.
 *   <li><b>The broker's connection:</b> A broker holds a topic to its rate by pausing the whole connection. So each
 *       destination has a {@code SendWindow}, which shrinks when two entries that left together are acknowledged far
 *       apart. Only its own limit causes that.
 *   <li><b>Transactions:</b> One that fails while the database serves others is halved until the destination at fault
 *       stands alone. That one is reported down, and backs off.
 * </ul>
 *
 * <p>A destination that has had nothing for five minutes is forgotten. Its row in {@code delay_destination} stays,
 * because senders remember that it is there.
 */
@NullMarked
package io.delaywheel.internal.delivery;

import org.jspecify.annotations.NullMarked;
