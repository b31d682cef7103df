/**
 * Series: which occurrences to store and take back, for callers and for upkeep alike.
 *
 * <p>A series is two rows with one id. The one in {@code delay_message} holds its name, tag and payload, so the one
 * unique index decides between series and single messages. It is marked as parked and has no pointer, so nothing sends
 * it. The one in {@code delay_series} holds the rule, the zone's id, how far it has come, and the ids of its stored
 * occurrences.
 *
 * <p>Upkeep on every instance locks the series that want to be looked at, stepping over those that others hold. One
 * transaction stores an occurrence as an ordinary message and moves the series past it. Doing that at settlement would
 * let an owner that knows no series end one. The delivery loop knows nothing of series either:
 *
 * <ul>
 *   <li><b>A burst leaves at full speed:</b> Occurrences are stored 5 to 10 minutes ahead, or half a period to a whole
 *       one, and at least 5 s. Each series has its own lead, so the work comes evenly.
 *   <li><b>{@code LATEST} and {@code SKIP} drop what is missed:</b> An occurrence has an expiry. Upkeep removes
 *       expired ones, since the loop reads nothing of a dead destination.
 *   <li><b>A truthful cancel or pause:</b> A caller locks the message, the series and then its pending occurrences.
 *       Taking one back moves the series back too.
 *   <li><b>A new time zone database:</b> The local time is stored beside the instant, and placed anew at each look. A
 *       rule with a zone gets one more look three hours ahead.
 * </ul>
 */
@NullMarked
package io.delaywheel.internal.series;

import org.jspecify.annotations.NullMarked;
