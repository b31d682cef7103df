package io.delaywheel.internal.ledger;

import io.delaywheel.internal.tables.Ids;
import java.util.UUID;

/**
 * The place in a lane below which there is no pointer, but for those that have arrived since. A read that starts there
 * does not walk the deleted rows that the database still keeps.
 */
public record Floor(long dueMs, UUID id) {

    /** Below every pointer. */
    public static final Floor BOTTOM = at(Long.MIN_VALUE);

    /** Below every pointer that is due at a time or later. */
    public static Floor at(long dueMs) {
        return new Floor(dueMs, Ids.ZERO);
    }
}
