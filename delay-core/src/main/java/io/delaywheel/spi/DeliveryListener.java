package io.delaywheel.spi;

import io.delaywheel.Destination;
import java.time.Duration;

/**
 * Hears what this instance does with messages, after the fact is committed. A running engine gives each listener its
 * delivery events in order, on a thread of its own; a stepped one gives them on the stepping thread. Whatever a listener
 * throws is logged and changes nothing.
 *
 * <p>Up to 8 MB of events wait for a listener. Beyond that a slow one slows delivery, and one that has been in a call
 * for two seconds misses events until it returns. A crash can lose the events that wait.
 */
public interface DeliveryListener {

    /** Messages were stored. It is called on the caller's thread, or for intake's messages on the listener's own. */
    default void scheduled(Destination to, int count) {}

    /** Messages were cancelled or replaced. It is called on the caller's thread. */
    default void cancelled(int count) {}

    /**
     * The broker acknowledged a message.
     *
     * @param lateness to the acknowledgement, from the due time or, if that was past when it was set, from then
     */
    default void delivered(Delivery message, Duration lateness) {}

    /** A message was dropped for being too late. If it is a {@link Delivery#repeat()}, it may have been delivered. */
    default void expired(Delivery message, Duration lateness) {}

    /** A message can never be sent as it is, and waits for an operator. */
    default void parked(Delivery message, String reason) {}

    /** An attempt failed, and the message will be tried again. */
    default void failed(Delivery message, String reason) {}

    /** A destination stopped taking messages. It is called once per outage. */
    default void destinationDown(Destination to, String reason) {}

    /**
     * An outage has ended: the destination takes messages again, or this instance has none left for it, or stops. Each
     * {@link #destinationDown} is followed by one such call.
     */
    default void destinationUp(Destination to) {}

    /**
     * Where there are {@link io.delaywheel.Tenants}, the listener that hears of one wheel's messages in this one's place. Outages
     * of destinations come to this one, once for all wheels.
     */
    default DeliveryListener forWheel(String name) {
        return this;
    }
}
