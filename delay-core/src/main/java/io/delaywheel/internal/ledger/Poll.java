package io.delaywheel.internal.ledger;

import io.delaywheel.Operations;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What has changed since the poll before.
 *
 * @param mark where the next poll goes on
 * @param continuous whether it went on from the mark that it was given. If not, every head and floor is in doubt.
 * @param arrived the earliest due time among the new pointers of each lane
 * @param flows those of the destinations that it was asked about
 */
public record Poll(Mark mark, boolean continuous, List<Heads.Fine> arrived, Map<Long, Operations.Flow> flows) {

    /**
     * How far the polls have got.
     *
     * @param snapshot the transactions that had ended, where {@link Arrivals} are exact
     */
    public record Mark(long atMs, @Nullable String snapshot) {}
}
