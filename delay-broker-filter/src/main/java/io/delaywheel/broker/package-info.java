/**
 * The broker's half of intake. It runs inside Pulsar and depends on nothing else of Delaywheel.
 *
 * <p>The filter alone decides, for consumers and for intake alike, from the entry and a record of start positions and
 * thresholds. That record is a property of intake's cursor. A new rule is stored before it is used and starts after
 * every entry that was judged already, so an entry keeps its verdict. Intake stores only entries that the filter has
 * vouched for on the same connection, and acknowledges them after the commit.
 *
 * <ul>
 *   <li><b>No intake on the topic, or an entry older than its subscription:</b> Stays with Pulsar.
 *   <li><b>Over {@code delay.max-message-size} or due after 2119; encrypted, chunked, batched or in a transaction:</b>
 *       Stays with Pulsar.
 *   <li><b>Hidden, but then refused by the wheel:</b> Published again at once with its {@code deliverAt} and the
 *       property {@code DELAY_NATIVE}, and so given back to Pulsar. A crash or time-out at that moment can repeat it,
 *       with the same {@code DELAY_ID}.
 *   <li><b>Its schema cannot be fetched, or the topic refuses it too:</b> Waits in the topic and is tried again each
 *       minute. Later messages go on, and intake reports {@code FAILING}.
 *   <li><b>Intake or the database is down, for however long:</b> Hidden messages wait in the backlog of
 *       {@code delaywheel-intake}, and arrive late if they fall due meanwhile. That backlog holds all of the topic's
 *       traffic, so a backlog quota can come to hold producers back.
 *   <li><b>Intake is handed a message twice:</b> Stored once, and a cancelled one stays cancelled. Its id is
 *       remembered until five minutes after the broker's cursor is durably past it.
 *   <li><b>A changed threshold:</b> Applies to entries not yet dispatched. In a rolling change, the instance that
 *       started last decides.
 *   <li><b>The broker cannot store a new rule:</b> New messages stay with Pulsar until it can. If the write did arrive
 *       and the topic reloads first, those messages can come twice.
 *   <li><b>An error in the filter:</b> Dispatch goes on, and the error is logged. What is hidden stays hidden and
 *       reaches intake; new messages stay with Pulsar, and intake reports {@code REFUSED}.
 *   <li><b>The filter cannot even read its record:</b> Consumers get the entry as on a broker without the filter,
 *       which is at once on Exclusive and Failover. It waits for intake too, so it can come twice and is never lost.
 *   <li><b>A broker without the filter:</b> Intake stores and acknowledges nothing there, and reports
 *       {@code NO_FILTER}.
 * </ul>
 */
@NullMarked
package io.delaywheel.broker;

import org.jspecify.annotations.NullMarked;
