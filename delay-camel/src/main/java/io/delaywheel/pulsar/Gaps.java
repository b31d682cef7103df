package io.delaywheel.pulsar;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Reader;
import org.jspecify.annotations.Nullable;

/**
 * The jumps between message ids in one stretch of reading. A jump may be a compaction's work, and hide a delete. It may
 * also be harmless: a new ledger, a transaction's marker, a chunked message. The uncompacted log tells which, for far
 * less than a replay of the partition costs.
 */
final class Gaps {

    /** Jumps nearer than this many messages are looked at with one reader. */
    private static final int NEAR = 1000;

    private static final int MAX_SPANS = 64;
    private static final int READ_MILLIS = 250;

    /** From the message before a jump to the one after a later jump, with {@code length} messages after the first. */
    private record Span(MessageId from, Position second, Position to, long length) {}

    private final List<Span> spans = new ArrayList<>();
    private long sinceLastJump;
    private boolean certain;

    /** Notes that {@code next} was read right after {@code previous}. */
    void step(MessageId previousId, Position previous, Position next) {
        sinceLastJump++;
        if (certain || next.directlyFollows(previous)) {
            return;
        }
        if (next.splitsBatchAfter(previous) || spans.size() == MAX_SPANS) {
            certain = true;
        } else if (spans.isEmpty() || sinceLastJump > NEAR) {
            spans.add(new Span(previousId, next, next, 1));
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
    boolean mayHideMessages(Source<?> source, String partition, Patience patience) throws PulsarClientException {
        for (int i = 0; !certain && i < spans.size(); i++) {
            certain = !isHarmless(spans.get(i), source, partition, patience);
        }
        return certain;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the broker drops the subscription of a lost connection anyway
    private static <T> boolean isHarmless(Span span, Source<T> source, String partition, Patience patience)
            throws PulsarClientException {
        CompletableFuture<Reader<T>> opening = source.newReader(partition)
                .receiverQueueSize(
                        (int) Math.min(span.length + 1, source.options().receiverQueueSize()))
                .startMessageId(span.from)
                .startMessageIdInclusive()
                .createAsync();
        try {
            Reader<T> log = patience.await(opening);
            Position from = Position.of(span.from);
            Position read = next(log);
            while (read != null && from.isAfter(read)) {
                read = next(log);
            }
            // The log is trimmed from its start, so with the first message present all later ones are.
            if (read == null || !read.isAt(from)) {
                return false;
            }
            read = next(log);
            if (read == null || !read.isAt(span.second)) {
                return false;
            }
            for (long count = 1; read != null && count < span.length; count++) {
                patience.check();
                read = next(log);
            }
            return read != null && read.isAt(span.to);
        } finally {
            opening.thenAccept(Reader::closeAsync);
        }
    }

    private static @Nullable Position next(Reader<?> log) throws PulsarClientException {
        Message<?> message = log.readNext(READ_MILLIS, MILLISECONDS);
        return message == null ? null : Position.of(message.getMessageId());
    }
}
