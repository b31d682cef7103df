package io.delaywheel.pulsar.internal.publish;

import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;

/** The batches of a destination that leave together, and the times of their acknowledgements. */
final class Flight {

    private final long sentNs;
    private final Map<Integer, Long> firstNsByPartition = new HashMap<>();
    private long spreadNs = -1;
    private int messages;
    private int weight;
    private int unansweredBatches;
    private boolean failed;

    Flight(long sentNs) {
        this.sentNs = sentNs;
    }

    void addMessage(int messageWeight) {
        messages++;
        weight += messageWeight;
    }

    void addBatch() {
        unansweredBatches++;
    }

    boolean hasBatches() {
        return unansweredBatches > 0;
    }

    int weight() {
        return weight;
    }

    /** The client's threads call this. Partitions are kept apart, since they may be on different connections. */
    synchronized void entryAcknowledged(int partition, long tookNs) {
        Long firstNs = firstNsByPartition.putIfAbsent(partition, tookNs);
        if (firstNs != null) {
            spreadNs = Math.max(spreadNs, Math.max(0, tookNs - firstNs));
        }
    }

    /** Counts a batch, and tells whether it was the last. */
    boolean batchAnswered(boolean withFailure) {
        failed |= withFailure;
        return --unansweredBatches == 0;
    }

    /** Tells the window how it went. A failure says nothing about the broker's speed. */
    synchronized void report(SendWindow window, boolean full, long nowNs) {
        if (!failed) {
            OptionalLong spread = spreadNs < 0 ? OptionalLong.empty() : OptionalLong.of(spreadNs);
            firstNsByPartition.values().stream()
                    .max(Long::compare)
                    .map(firstNs -> new SendWindow.Trip(messages, weight, sentNs, firstNs, spread))
                    .ifPresent(trip -> window.acknowledged(trip, full, nowNs));
        }
    }
}
