package io.delaywheel.pulsar.internal.compacted;

import org.apache.pulsar.client.api.PulsarClientException;

/**
 * Finds how far a partition has been compacted, without admin rights, from the last trace of a compaction near its end.
 * A pass that starts afterwards cannot miss a delete before that point, and needs no replay for the gaps there. That
 * halves the time to read a compacted topic.
 */
final class CompactionPoint {

    /** The stretches before the end that are searched, in entries. */
    private static final int[] WINDOWS = {1, 16, 512, 8192};

    private static final int ENOUGH_MESSAGES = 4000;

    /** A stretch is searched only if it takes no more round trips than this with the queue that memory allows. */
    private static final long MAX_ROUND_TRIPS = 128;

    private CompactionPoint() {}

    /** A position before which every delete has been compacted away, with the values that it deleted; or none. */
    static MessagePosition find(
            ReaderSetup<?> setup, String partition, PartitionSubscriptions<?> subscriptions, CheckDeadline deadline)
            throws PulsarClientException {
        MessagePosition readable =
                MessagePosition.of(deadline.await(subscriptions.lastReadable(), subscriptions::isBroken));
        MessagePosition end = MessagePosition.of(deadline.await(subscriptions.endOfLog(), subscriptions::isBroken));
        if (end.isNone()) {
            return readable;
        }
        // Asked again, because the first answer may be from before the last write.
        if (end.isAfter(readable)
                && end.isAfter(
                        MessagePosition.of(deadline.await(subscriptions.lastReadable(), subscriptions::isBroken)))) {
            return end;
        }
        for (int window : WINDOWS) {
            long firstEntry = Math.max(0, end.entry() - window);
            if (end.entry() - firstEntry > MAX_ROUND_TRIPS * setup.memory().safeReceiverQueue()) {
                break;
            }
            MessagePosition beforeGap = MessagePosition.NONE;
            MessagePosition afterGap = MessagePosition.NONE;
            int count = 0;
            try (PositionProbe<?> tail =
                    PositionProbe.compacted(setup, partition, end.ledger(), firstEntry, Long.MAX_VALUE, deadline)) {
                for (MessagePosition previous = tail.next(); previous != null && end.isAfter(previous); count++) {
                    MessagePosition read = tail.next();
                    if (read != null && read.isAfter(previous) && !read.directlyFollows(previous)) {
                        beforeGap = previous;
                        afterGap = read;
                    }
                    previous = read;
                }
            }
            if (!afterGap.isNone()) {
                return isCompactionsWork(beforeGap, afterGap, setup, partition, deadline)
                        ? afterGap
                        : MessagePosition.NONE;
            }
            if (firstEntry == 0 || count > ENOUGH_MESSAGES) {
                break;
            }
        }
        return MessagePosition.NONE;
    }

    /** True only if it is proven that a message stood between the two. */
    private static boolean isCompactionsWork(
            MessagePosition before,
            MessagePosition after,
            ReaderSetup<?> setup,
            String partition,
            CheckDeadline deadline)
            throws PulsarClientException {
        if (after.splitsBatchAfter(before)) {
            return true;
        }
        try (PositionProbe<?> log = PositionProbe.log(setup, partition, before, 2, deadline)) {
            MessagePosition read = log.skipTo(before);
            if (read != null && read.isAt(before)) {
                read = log.next();
            }
            return read != null && after.isAfter(read);
        }
    }
}
