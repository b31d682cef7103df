package io.delaywheel.pulsar;

import org.apache.pulsar.client.api.PulsarClientException;

/**
 * Finds how far a partition has been compacted, without admin rights, from the last trace of a compaction near its end.
 * A pass that starts afterwards cannot miss a delete before that point, and needs no replay for the gaps there. That
 * halves the time to read a compacted topic.
 */
final class Horizon {

    /** The stretches before the end that are searched, in entries. */
    private static final int[] WINDOWS = {1, 16, 512, 8192};

    private static final int ENOUGH_MESSAGES = 4000;

    private Horizon() {}

    /** A position before which every delete has been compacted away, with the values that it deleted; or none. */
    static Position find(Source<?> source, String partition, Link<?> link, Patience patience)
            throws PulsarClientException {
        Position readable = Position.of(patience.await(link.lastReadable(), link::isBroken));
        Position end = Position.of(patience.await(link.endOfLog(), link::isBroken));
        if (end.isNone()) {
            return readable;
        }
        // Asked again, because the first answer may be from before the last write.
        if (end.isAfter(readable) && end.isAfter(Position.of(patience.await(link.lastReadable(), link::isBroken)))) {
            return end;
        }
        for (int window : WINDOWS) {
            long firstEntry = Math.max(0, end.entry() - window);
            Position beforeGap = Position.NONE;
            Position afterGap = Position.NONE;
            int count = 0;
            try (Peek tail = Peek.compacted(source, partition, end.ledger(), firstEntry, patience)) {
                for (Position previous = tail.next(); previous != null && end.isAfter(previous); count++) {
                    Position read = tail.next();
                    if (read != null && read.isAfter(previous) && !read.directlyFollows(previous)) {
                        beforeGap = previous;
                        afterGap = read;
                    }
                    previous = read;
                }
            }
            if (!afterGap.isNone()) {
                return isCompactionsWork(beforeGap, afterGap, source, partition, patience) ? afterGap : Position.NONE;
            }
            if (firstEntry == 0 || count > ENOUGH_MESSAGES) {
                break;
            }
        }
        return Position.NONE;
    }

    /** True only if it is proven that a message stood between the two. */
    private static boolean isCompactionsWork(
            Position before, Position after, Source<?> source, String partition, Patience patience)
            throws PulsarClientException {
        if (after.splitsBatchAfter(before)) {
            return true;
        }
        try (Peek log = Peek.log(source, partition, before, 2, patience)) {
            Position read = log.skipTo(before);
            if (read != null && read.isAt(before)) {
                read = log.next();
            }
            return read != null && after.isAfter(read);
        }
    }
}
