package io.delaywheel.pulsar.internal.compacted;

import java.util.regex.Pattern;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClientException;

/**
 * Tells, without admin rights, that a partition has dropped messages which no compaction had taken in. The broker drops
 * whole ledgers, and a producer numbers its messages from zero. So the sign is a first message that opens a ledger with a
 * higher number, followed by none of the gaps that a compaction leaves.
 */
final class TrimmedHead {

    /** These producers of the wheel number the messages of all partitions together. */
    private static final Pattern EXACTLY_ONCE = Pattern.compile("delay-.+-\\d+-.*");

    private MessagePosition first = MessagePosition.NONE;
    private MessagePosition last = MessagePosition.NONE;
    private boolean ruledOut;

    /** Takes in the messages of a partition's first reading, in order. */
    void see(Message<?> message, MessagePosition position) {
        if (ruledOut) {
            return;
        }
        if (first.isNone()) {
            first = position;
            ruledOut = position.entry() > 0
                    || position.index() > 0
                    || message.getSequenceId() <= 0
                    || message.isReplicated()
                    || EXACTLY_ONCE
                            .matcher(String.valueOf(message.getProducerName()))
                            .matches();
        } else {
            ruledOut = position.ledger() == last.ledger() ? !position.directlyFollows(last) : position.entry() > 0;
        }
        last = position;
    }

    /** Judges once. A compacted topic starts elsewhere for a reader that does not read compacted. */
    boolean isLost(ReaderSetup<?> setup, String partition, CheckDeadline deadline) throws PulsarClientException {
        boolean suspect = !ruledOut && !first.isNone();
        ruledOut = true;
        if (!suspect) {
            return false;
        }
        try (PositionProbe<?> log = PositionProbe.log(setup, partition, MessagePosition.NONE, 2, deadline)) {
            MessagePosition oldest = log.next();
            return oldest != null && oldest.isAt(first);
        }
    }
}
