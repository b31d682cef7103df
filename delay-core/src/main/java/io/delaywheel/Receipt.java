package io.delaywheel;

import java.time.Instant;

/** The answer to a send. After {@link Outcome#KEPT}, the id and due time are those of the message that was kept. */
public record Receipt(DelayId id, Instant due, Outcome outcome) {

    /** What a send did. */
    public enum Outcome {
        /** A new message was stored. */
        CREATED,
        /** A message was pending under the same name, and stays as it is. */
        KEPT,
        /** A message was pending under the same name; it is cancelled, and the new one is stored. */
        REPLACED
    }
}
