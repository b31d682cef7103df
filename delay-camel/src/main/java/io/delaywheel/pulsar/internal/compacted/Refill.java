package io.delaywheel.pulsar.internal.compacted;

import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.stream.Collectors;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClientException;

/**
 * Fetches values again that the {@link KeyTable} had no room for, each from the position of its key's latest write. It
 * runs right after a freshness check, so what it brings is as fresh as what the table held.
 */
final class Refill<T> {

    /** Reading on through this many receiver queues of other entries costs about as much as a new reader. */
    private static final int QUEUES_TO_SKIP = 4;

    private final ReaderSetup<T> setup;
    private final KeyTable<T> table;
    private final CheckDeadline deadline;
    private boolean heapIsTight;

    Refill(ReaderSetup<T> setup, KeyTable<T> table, CheckDeadline deadline) {
        this.setup = setup;
        this.table = table;
        this.deadline = deadline;
    }

    /** A value that is not found stays wanted: a compaction has removed it, or its chunks span two ledgers. */
    void fetch(List<KeyEntry<T>> wanted) throws PulsarClientException {
        // In the order of the line, so that the partition of the next key comes first.
        Map<String, List<KeyEntry<T>>> byPartition = wanted.stream()
                .collect(Collectors.groupingBy(entry -> entry.pass.partition, LinkedHashMap::new, Collectors.toList()));
        for (Map.Entry<String, List<KeyEntry<T>>> partition : byPartition.entrySet()) {
            Queue<KeyEntry<T>> inLogOrder = partition.getValue().stream()
                    .sorted((one, other) -> one.position.compareTo(other.position))
                    .collect(Collectors.toCollection(ArrayDeque::new));
            while (goesOn(inLogOrder)) {
                readStretch(partition.getKey(), inLogOrder);
            }
        }
    }

    private boolean goesOn(Queue<KeyEntry<T>> wanted) {
        return !wanted.isEmpty() && (!heapIsTight || table.lacksNextValue());
    }

    /** Reads from the first of the wanted entries on, while the others follow closely. */
    private void readStretch(String partition, Queue<KeyEntry<T>> wanted) throws PulsarClientException {
        int count = wanted.size();
        MessagePosition last = wanted.element().position;
        try (PositionProbe<T> probe =
                PositionProbe.compacted(setup, partition, last.ledger(), last.firstEntry(), count, deadline)) {
            long skipped = 0;
            while (goesOn(wanted) && (wanted.size() == count || skipped <= (long) QUEUES_TO_SKIP * probe.queueSize())) {
                Message<T> message = probe.nextMessage();
                if (message == null) {
                    wanted.clear();
                    return;
                }
                MessagePosition position = MessagePosition.of(message.getMessageId());
                skipped += position.sharesEntryWith(last) ? 0 : 1;
                last = position;
                while (!wanted.isEmpty() && !wanted.element().position.isAfter(position)) {
                    KeyEntry<T> entry = wanted.remove();
                    if (entry.position.isAt(position) && entry.key.equals(message.getKey())) {
                        table.restore(entry, message);
                        heapIsTight = setup.memory().isOutOfHeap(entry.valueBytes);
                        skipped = 0;
                    }
                }
            }
        }
    }
}
