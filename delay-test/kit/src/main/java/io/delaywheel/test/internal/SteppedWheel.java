package io.delaywheel.test.internal;

import io.delaywheel.DelayId;
import io.delaywheel.Destination;
import io.delaywheel.Operations;
import io.delaywheel.camel.DestinationResolver;
import io.delaywheel.engine.Engine;
import java.sql.SQLException;

/**
 * The engine of a test with its stepped clock and captured deliveries, and their upkeep between tests.
 *
 * @param unobserved whether no code of the application hears of a delivery, and could so tell that the clock has leapt
 */
public record SteppedWheel(
        Engine engine,
        AllTables tables,
        SteppedClock clock,
        CapturingPublisher capture,
        DestinationResolver destinations,
        boolean unobserved) {

    /** Empties the wheel, lifts its pauses and rate limits, and sets the clock. */
    void reset(long startMs, boolean checkSchemas) {
        // First, so that what listeners send on losing their keys goes too.
        capture.clear(checkSchemas);
        capture.topics().feed();
        tables.list().forEach(one -> empty(one, startMs));
        clock.set(startMs);
    }

    private static void empty(WheelTables tables, long startMs) {
        Operations operations = tables.wheel().operations();
        for (DelayId id : tables.ids()) {
            tables.wheel().scheduler().cancel(id);
            operations.discardParked(id);
        }
        tables.deleteMessages();
        for (Destination to : tables.controlledDestinations()) {
            operations.resume(to);
            operations.removeRateLimit(to);
        }
        tables.restartHistory(startMs);
    }

    /** Frees the shards for other contexts on the same tables. */
    void rest() {
        engine.stop();
    }

    /** Spring calls it by name. */
    void close() throws SQLException {
        rest();
        tables.dropOwnSchemas();
    }
}
