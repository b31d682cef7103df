package io.delaywheel.internal.ledger;

import io.delaywheel.Destination;
import io.delaywheel.Operations;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.wheel.Level;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The near ends of the levels. */
public final class Heads {

    /** Stands for a due time where there is no pointer. */
    public static final long NONE = Long.MAX_VALUE;

    private Heads() {}

    /** A destination that the loop has to know of. */
    public record Active(long id, Destination to, Operations.Flow flow) {}

    /** A due time in a lane, which is the earliest of all its pointers or of some. */
    public record Fine(Lane lane, long dueMs) {

        static Fine read(Row row) throws SQLException {
            return new Fine(new Lane(row.nextLong(), row.nextInt()), row.nextLong());
        }
    }

    /** The earliest due time of a shard on a coarse level. */
    public record Coarse(Level level, int shard, long dueMs) {}

    /**
     * The heads of a part of the finest level.
     *
     * @param next the destination at which the rest begins; null if there is no more
     */
    public record Page(List<Fine> heads, @Nullable Long next) {}
}
