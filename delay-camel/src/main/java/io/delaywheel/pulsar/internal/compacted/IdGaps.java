package io.delaywheel.pulsar.internal.compacted;

import java.util.ArrayList;
import java.util.List;
import org.apache.pulsar.client.api.PulsarClientException;

/**
 * The jumps between message ids in one stretch of reading. A jump may be a compaction's work, and hide a delete. It may
 * also be harmless: a new ledger, a transaction's marker, a chunked message. The uncompacted log tells which, for far
 * less than a replay of the partition costs.
 */
final class IdGaps {

    /** Jumps nearer than this many messages are looked at with one reader. */
    private static final int NEAR = 1000;

    private static final int MAX_SPANS = 64;

    /** From the message before a jump to the one after a later jump, with {@code length} messages after the first. */
    private record Span(MessagePosition from, MessagePosition second, MessagePosition to, long length) {}

    private final List<Span> spans = new ArrayList<>();
    private long sinceLastJump;
    private boolean certain;

    /** Notes that {@code next} was read right after {@code previous}. */
    void step(MessagePosition previous, MessagePosition next) {
        sinceLastJump++;
        if (certain || next.directlyFollows(previous)) {
            return;
        }
        if (next.splitsBatchAfter(previous) || spans.size() == MAX_SPANS) {
            certain = true;
        } else if (spans.isEmpty() || sinceLastJump > NEAR) {
            spans.add(new Span(previous, next, next, 1));
        } else {
            Span last = spans.remove(spans.size() - 1);
            spans.add(new Span(last.from, last.second, next, last.length + sinceLastJump));
        }
        sinceLastJump = 0;
    }

    void noteMissingMessages() {
        certain = true;
    }

    /** False only if it is proven that no message was passed over. */
    boolean mayHideMessages(ReaderSetup<?> setup, String partition, CheckDeadline deadline)
            throws PulsarClientException {
        for (int i = 0; !certain && i < spans.size(); i++) {
            certain = !isHarmless(spans.get(i), setup, partition, deadline);
        }
        return certain;
    }

    private static boolean isHarmless(Span span, ReaderSetup<?> setup, String partition, CheckDeadline deadline)
            throws PulsarClientException {
        try (PositionProbe<?> log = PositionProbe.log(setup, partition, span.from, span.length + 1, deadline)) {
            // The log is trimmed from its start, so with the first message present all later ones are.
            MessagePosition read = log.skipTo(span.from);
            if (read == null || !read.isAt(span.from)) {
                return false;
            }
            read = log.next();
            if (read == null || !read.isAt(span.second)) {
                return false;
            }
            for (long count = 1; read != null && count < span.length; count++) {
                read = log.next();
            }
            return read != null && read.isAt(span.to);
        }
    }
}
