package io.delaywheel;

import io.delaywheel.internal.Checks;
import java.time.Duration;

/** What an operator wants done to many messages. */
public sealed interface BulkChange {

    /** The search that finds its messages. */
    MessageQuery query();

    /** Cancels the pending messages and the series that a search finds. */
    record Cancel(MessageQuery query) implements BulkChange {}

    /**
     * Moves the pending messages that a search finds. They keep their ids. Series and their occurrences keep their times.
     *
     * @param by how much later; negative for earlier. A message that lands in the past leaves at once, and one that would land beyond its expiry is skipped.
     */
    record Shift(MessageQuery query, Duration by) implements BulkChange {

        /** @throws IllegalArgumentException if it is under a millisecond or over 100 years, either way */
        public Shift {
            if (Checks.duration("shift", by.abs()).toMillis() == 0) {
                throw new IllegalArgumentException(
                        "The shift is " + by + ". Give a millisecond or more, with a minus for earlier.");
            }
        }
    }

    /** Deletes the parked messages of a destination. */
    record Discard(Destination to) implements BulkChange {

        @Override
        public MessageQuery query() {
            return MessageQuery.ALL.withTo(to);
        }
    }

    /**
     * Points all messages and series of a destination at another. They keep their ids, due times, states and order. One
     * whose publish was attempted may have reached the old topic too.
     */
    record Redirect(Destination from, Destination to) implements BulkChange {

        /** @throws IllegalArgumentException if both are the same */
        public Redirect {
            if (from.equals(to)) {
                throw new IllegalArgumentException("The messages are for " + to + " already. Give another topic.");
            }
        }

        @Override
        public MessageQuery query() {
            return MessageQuery.ALL.withTo(from);
        }
    }
}
