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
        WheelTables tables,
        SteppedClock clock,
        CapturingPublisher capture,
        DestinationResolver destinations,
        boolean unobserved) {

    /** Empties the wheel, lifts its pauses and rate limits, and sets the clock. */
    void reset(long startMs) {
        Operations operations = engine.operations();
        for (DelayId id : tables.ids()) {
            engine.scheduler().cancel(id);
            operations.discardParked(id);
        }
        tables.deleteMessages();
        for (Destination to : tables.controlledDestinations()) {
            operations.resume(to);
            operations.removeRateLimit(to);
        }
        capture.clear();
        clock.set(startMs);
    }

    /** Frees the shards for other contexts on the same tables. */
    void rest() {
        engine.stop();
    }

    /** Spring calls it by name. */
    void close() throws SQLException {
        rest();
        tables.dropOwnSchema();
    }
}
