package io.delaywheel.spi;

import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;

/**
 * A message read from a topic, for {@link Adopter#adopt}.
 *
 * @param id the id that it has in the topic and keeps in the wheel
 * @param position its place in the topic, which is the same each time that it is read
 * @param message what to deliver; it has no name
 */
public record Adoption(DelayId id, Position position, DelayedMessage message) {

    /** @throws IllegalArgumentException if the message has a name */
    public Adoption {
        if (message.name() != null) {
            throw new IllegalArgumentException("An adopted message is known by its id. Leave its name out.");
        }
    }

    /** A place in a partition, ordered by ledger and then by entry. */
    public record Position(long ledger, long entry) {}
}
