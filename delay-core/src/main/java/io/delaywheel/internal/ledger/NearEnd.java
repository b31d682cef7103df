package io.delaywheel.internal.ledger;

import static java.util.Objects.requireNonNull;

import io.delaywheel.internal.wheel.Pointer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The earliest pointers of one lane, and what waits on the coarser levels of its shard. Both are seen at the same moment.
 *
 * @param entries in order and without a gap: the due ones up to a limit and, if there is room, at least the next
 * @param barrierMs the earliest due time that has still to cascade
 */
record NearEnd(List<Entry> entries, long barrierMs) {

    /** Marks the rows that carry a barrier among those that carry pointers. No message has this version. */
    static final int BARRIER = -1;

    /** Asks for at most so many pointers of a lane. */
    record Ask(Lane lane, int most, Floor floor) {}

    /** Sorts the rows of one statement into the lanes that it asked for. */
    static Map<Lane, NearEnd> of(List<Ask> asks, List<Entry> rows) {
        Map<Integer, Long> barriers = new HashMap<>();
        Map<Lane, List<Entry>> read = new HashMap<>();
        for (Entry row : rows) {
            Pointer pointer = row.pointer();
            if (pointer.version() == BARRIER) {
                barriers.put(pointer.shard(), pointer.dueMs());
            } else {
                read.computeIfAbsent(Lane.of(pointer), lane -> new ArrayList<>())
                        .add(row);
            }
        }
        Map<Lane, NearEnd> ends = new HashMap<>();
        for (Ask ask : asks) {
            List<Entry> entries = read.getOrDefault(ask.lane(), new ArrayList<>());
            entries.sort(Entry.ORDER);
            ends.put(
                    ask.lane(),
                    new NearEnd(
                            entries.subList(0, Math.min(entries.size(), ask.most())),
                            requireNonNull(barriers.get(ask.lane().shard()))));
        }
        return ends;
    }

    Floor floor() {
        return entries.isEmpty()
                ? Floor.at(Heads.NONE)
                : new Floor(entries.get(0).pointer().dueMs(), entries.get(0).id());
    }
}
