package io.delaywheel;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An operator's view of a wheel, across all its instances. It locks nothing, joins no transaction, and borrows one
 * connection at a time. The work of a call depends on the number of shards and destinations, and has a fixed bound
 * however many messages are stored.
 *
 * <p>Counts are taken from the levels. They may include a cancelled or moved message for about a second, and may
 * include twice a message that changes level during the call.
 */
public interface Inspection {

    /** The most bars in one timeline. */
    int MAX_BARS = 200;

    /** What is stored, what is late, and who delivers. */
    WheelStatus status();

    /** How many messages are past their due time, for each destination that has any. */
    Map<Destination, Count> overdue();

    /**
     * How many messages fall due in each of a row of equal periods. What is already overdue is left out.
     *
     * @throws IllegalArgumentException if the width is not between 1 ms and 100 years, there are not 1 to {@link
     *     #MAX_BARS} bars, or the start is not in the years 1970 to 9999
     */
    Timeline timeline(Instant from, Duration width, int bars);

    /**
     * Finds messages, in due order. By id, name or tag it finds them in any state: the holder of a name comes first, and
     * a tag with over 20,000 messages comes in runs of that many, each in due order. Otherwise it leaves
     * out the parked ones, which {@link Operations#listParked} has. Each call looks at a bounded number of messages, so
     * a page can be short or empty and still have a next.
     *
     * @param cursor {@link Page#next()} of the page before, or null for the first
     */
    Page search(MessageQuery query, @Nullable String cursor, int size);

    /**
     * Finds how messages ended, as {@link Scheduler#history} does.
     *
     * @throws HistoryOffException if the wheel keeps no history
     */
    default History history(MessageQuery query, @Nullable String cursor, int size) {
        throw new HistoryOffException();
    }

    /**
     * How many messages fall due in a period, for each destination that has any. What is already overdue is left out.
     *
     * @throws IllegalArgumentException if the period is empty, or not within the years 1970 to 9999
     */
    default Map<Destination, Count> fallingDue(Instant from, Instant before) {
        throw new UnsupportedOperationException(getClass().getName() + " does not count by destination.");
    }

    /** Every destination that the wheel has been given a message for, up to 200,000 of them, in no order. */
    default List<Destination> destinations() {
        return status().destinations().stream()
                .map(WheelStatus.DestinationStatus::to)
                .toList();
    }

    /** How far a number can be trusted, best first. */
    enum Accuracy {
        /** Everything was counted. */
        EXACT,
        /** It comes from a sample or from the database's statistics. */
        ESTIMATED,
        /** There were too many for even one shard to be counted, so the true number may be far higher. */
        AT_LEAST
    }

    /** A number of messages. */
    record Count(long value, Accuracy accuracy) {}

    /** The number of messages that fall due in each period of {@code width}, starting at {@code from}. */
    record Timeline(Instant from, Duration width, List<Long> counts, Accuracy accuracy) {
        public Timeline {
            counts = List.copyOf(counts);
        }
    }
}
