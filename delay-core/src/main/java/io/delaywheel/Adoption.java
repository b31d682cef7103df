package io.delaywheel;

/**
 * A message read from a topic, for {@link Scheduler#adopt}.
 *
 * @param id the id that it has in the topic and keeps in the wheel
 * @param position its place in the topic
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
