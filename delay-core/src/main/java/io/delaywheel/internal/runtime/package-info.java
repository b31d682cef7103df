/**
 * The threads of a running engine, and their guards against the user's code.
 *
 * <p>The thread that renews the leases watches the delivery, settlement and cascade threads. When one has made no
 * progress for two leases, the instance gives up its shards until it turns again, and {@code Engine.faults()} says
 * where it stands. After a slow step that did end, the limit is twice that step for ten minutes, up to 20 leases, so a
 * slow instance still delivers.
 *
 * <h2>The user's code</h2>
 *
 * <p>Whatever it throws is caught, and an interrupt flag that it sets is cleared. Blocking is met as follows, with the
 * thread that each kind of code runs on first.
 *
 * <ul>
 *   <li><b>A {@code DeliveryListener}, but for sends and cancels, which are the caller's own calls; all application
 *       event listeners together:</b> A thread of its own, behind a queue of 8 MB. A full queue slows delivery while
 *       calls return. Once a call has taken 2 s, events that find it full are dropped.
 *   <li><b>An {@code IntakeListener}:</b> A thread of its own, which the caller waits for. After 2 s the caller goes
 *       on, and later calls queue as above.
 *   <li><b>An interceptor's {@code onSendAcknowledgement}, and {@code eligible} before it:</b> One thread for each
 *       destination, which the client waits for. After 2 s the client goes on, and later calls queue as above. Such a
 *       late call cannot read the payload, which the client has freed.
 *   <li><b>A {@code ProducerCustomizer}; an interceptor's {@code beforeSend}, and {@code eligible} before it:</b> The
 *       publisher's thread. Other destinations get a new thread after half a second. Its own gets new producers after
 *       its send time-out, or 10 s if that is longer, until it holds four threads.
 *   <li><b>A custom {@code Publisher}:</b> The loop's thread. The instance gives up its shards. A new loop starts two
 *       leases later, and the wait doubles with each thread that is still stuck. A future gets one minute to connect
 *       and six to publish.
 *   <li><b>A {@code CompactedHandler}:</b> The listener's thread. The call is interrupted after five minutes. If it
 *       stays, a new thread takes the other keys, up to 16 times.
 *   <li><b>The {@code Schema} of a compacted listener:</b> The listener's thread. As for the handler, and the value
 *       counts as undecodable.
 * </ul>
 */
@NullMarked
package io.delaywheel.internal.runtime;

import org.jspecify.annotations.NullMarked;
