package io.delaywheel.pulsar.internal.compacted;

import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.MessageIdAdv;

/**
 * A message's place in its partition. Pulsar's own ids do not compare across their batched and unbatched forms.
 *
 * @param index within the entry's batch; 0 if it is not batched
 * @param endsEntry whether the entry held nothing after this message when it was published
 * @param earlierEntries how far before its last chunk a chunked message starts, if that is in the same ledger; else 0
 */
record MessagePosition(long ledger, long entry, int index, boolean endsEntry, int earlierEntries) {

    /** Before every message, and the end of a log that holds none. */
    static final MessagePosition NONE = new MessagePosition(-1, -1, 0, true, 0);

    static MessagePosition of(MessageId id) {
        MessageIdAdv parts = (MessageIdAdv) id;
        if (parts.getEntryId() < 0) {
            return NONE;
        }
        int index = Math.max(0, parts.getBatchIndex());
        MessageIdAdv first = parts.getFirstChunkMessageId();
        int earlier = first != null && first.getLedgerId() == parts.getLedgerId()
                ? (int) (parts.getEntryId() - first.getEntryId())
                : 0;
        return new MessagePosition(
                parts.getLedgerId(), parts.getEntryId(), index, index >= parts.getBatchSize() - 1, earlier);
    }

    long firstEntry() {
        return entry - earlierEntries;
    }

    boolean isNone() {
        return entry < 0;
    }

    boolean isAfter(MessagePosition other) {
        if (ledger != other.ledger) {
            return ledger > other.ledger;
        }
        return entry != other.entry ? entry > other.entry : index > other.index;
    }

    int compareTo(MessagePosition other) {
        return isAt(other) ? 0 : isAfter(other) ? 1 : -1;
    }

    boolean isAt(MessagePosition other) {
        return sharesEntryWith(other) && index == other.index;
    }

    /** Whether no message can ever have stood between the two. Across ledgers that cannot be told. */
    boolean directlyFollows(MessagePosition previous) {
        return !splitsBatchAfter(previous) && ledger == previous.ledger && entry - previous.entry <= 1;
    }

    /** Whether a part of a batch is missing between the two, which only a compaction brings about. */
    boolean splitsBatchAfter(MessagePosition previous) {
        return sharesEntryWith(previous) ? index != previous.index + 1 : index != 0 || !previous.endsEntry;
    }

    boolean sharesEntryWith(MessagePosition other) {
        return ledger == other.ledger && entry == other.entry;
    }
}
