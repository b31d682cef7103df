package io.delaywheel.internal.tables;

import io.delaywheel.internal.jdbc.Session;
import java.util.Optional;
import java.util.UUID;

/**
 * The one row of {@code delay_wheel}.
 *
 * @param format the oldest code that may run on the tables
 */
public record WheelRow(int format, UUID id, int shards) {

    public static Optional<WheelRow> read(Session session) {
        return session.first(
                "SELECT format, id, shards FROM delay_wheel",
                row -> new WheelRow(row.nextInt(), row.nextId(), row.nextInt()));
    }
}
