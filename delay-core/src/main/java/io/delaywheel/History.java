package io.delaywheel;

import java.time.Instant;
import java.util.AbstractList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The endings that a look-up has found, newest first, and how far an empty list can be trusted. It cannot be changed. */
public final class History extends AbstractList<Ending> {

    private final List<Ending> endings;
    private final @Nullable String next;
    private final @Nullable Instant completeSince;
    private final Set<Destination> destinations;

    /** Each argument is what the method of its name returns. */
    public History(
            List<Ending> endings,
            @Nullable String next,
            @Nullable Instant completeSince,
            Set<Destination> destinations) {
        this.endings = List.copyOf(endings);
        this.next = next;
        this.completeSince = completeSince;
        this.destinations = Set.copyOf(destinations);
    }

    @Override
    public Ending get(int index) {
        return endings.get(index);
    }

    @Override
    public int size() {
        return endings.size();
    }

    /** The cursor that asks for older endings, or null after the last. */
    public @Nullable String next() {
        return next;
    }

    /**
     * The time from which no ending is missing. It is empty while an instance that writes none has a share of the
     * delivery. Such an instance that only schedules cannot be seen, and its cancels are missing all the same.
     */
    public Optional<Instant> completeSince() {
        return Optional.ofNullable(completeSince);
    }

    /** The destinations that history is limited to; empty if it covers all. */
    public Set<Destination> destinations() {
        return destinations;
    }
}
