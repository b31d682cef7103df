package io.delaywheel.internal.ledger;

import io.delaywheel.Operations;
import io.delaywheel.PayloadSchema;
import org.jspecify.annotations.Nullable;

/**
 * What a look at the head of a lane found.
 *
 * @param schema that of the first message whose schema can be read, if it has one
 * @param flow the pause and rate of the lane's destination
 */
public record NextMessage(Finding finding, @Nullable PayloadSchema schema, Operations.Flow flow) {

    /** Whether there is a message. */
    public enum Finding {
        MESSAGE,

        /** There were only stale pointers, which are now removed, and more lies behind them. */
        LOOK_AGAIN,
        NOTHING
    }
}
