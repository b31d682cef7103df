package io.delaywheel;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How far a {@link BulkChange} has come.
 *
 * @param operator who started it, if that was within {@link Operator#act}
 * @param counted whether all its messages have been found
 * @param selected how many have been found. It changes no others.
 * @param earliestDue the earliest due time among them when they were found; null if there are none
 * @param skipped how many had ended, been attempted or been moved by the time that it reached them
 */
public record BulkJob(
        String id,
        BulkChange change,
        @Nullable String operator,
        boolean counted,
        long selected,
        @Nullable Instant earliestDue,
        long changed,
        long skipped) {

    /** Whether nothing is left to do. */
    public boolean isDone() {
        return counted && changed + skipped == selected;
    }
}
