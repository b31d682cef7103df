package io.delaywheel.pulsar.internal.compacted;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.ReaderBuilder;
import org.apache.pulsar.client.internal.DefaultImplementation;
import org.jspecify.annotations.Nullable;

/** A short look at which messages a partition holds from some entry on. It serves to save a replay. */
final class PositionProbe<T> implements AutoCloseable {

    private static final int READ_MILLIS = 250;
    /** For a message that the broker says it has. That answer can be out of date, so this wait is bounded too. */
    private static final int SLOW_READ_MILLIS = 3_000;

    private static final int MAX_LOG_QUEUE = 1000;

    private final CompletableFuture<Reader<T>> opening;
    private final int queueSize;
    private final CheckDeadline deadline;

    private PositionProbe(ReaderBuilder<T> reader, long ledger, long entry, int queueSize, CheckDeadline deadline) {
        this.opening = reader.startMessageId(
                        DefaultImplementation.getDefaultImplementation().newMessageId(ledger, entry, -1))
                .startMessageIdInclusive()
                .receiverQueueSize(queueSize)
                .createAsync();
        this.queueSize = queueSize;
        this.deadline = deadline;
    }

    /** What a compacted reader gets, from an entry on. */
    static <T> PositionProbe<T> compacted(
            ReaderSetup<T> setup, String partition, long ledger, long entry, long expected, CheckDeadline deadline) {
        int queue = queueSize(setup, Math.min(expected, setup.options().receiverQueueSize()));
        return new PositionProbe<>(setup.newReader(partition).readCompacted(true), ledger, entry, queue, deadline);
    }

    /** What was published and is not yet trimmed, from the entry of {@code from} on. */
    static <T> PositionProbe<T> log(
            ReaderSetup<T> setup, String partition, MessagePosition from, long expected, CheckDeadline deadline) {
        int queue = queueSize(setup, Math.min(expected, MAX_LOG_QUEUE));
        return new PositionProbe<>(setup.newReader(partition), from.ledger(), from.entry(), queue, deadline);
    }

    /**
     * Pulsar's {@link Reader} shows no message before it is read, so its bytes cannot be counted. It needs two places: the
     * client loses one when it starts at the last chunk of a message.
     */
    private static int queueSize(ReaderSetup<?> setup, long wanted) {
        return (int) Math.max(2, Math.min(wanted, setup.memory().safeReceiverQueue()));
    }

    int queueSize() {
        return queueSize;
    }

    /** The next message's position, or null if none comes soon, which proves nothing. */
    @Nullable
    MessagePosition next() throws PulsarClientException {
        Message<T> message = nextMessage();
        return message == null ? null : MessagePosition.of(message.getMessageId());
    }

    @Nullable
    Message<T> nextMessage() throws PulsarClientException {
        deadline.check();
        Reader<T> reader = deadline.await(opening);
        Message<T> message = reader.readNext(READ_MILLIS, MILLISECONDS);
        if (message == null && deadline.await(reader.hasMessageAvailableAsync())) {
            for (int waited = 0; message == null && waited < SLOW_READ_MILLIS; waited += CheckDeadline.SLICE_MILLIS) {
                deadline.check();
                message = reader.readNext(CheckDeadline.SLICE_MILLIS, MILLISECONDS);
            }
        }
        return message;
    }

    /** As {@link #next}, passing over what lies before {@code position}. */
    @Nullable
    MessagePosition skipTo(MessagePosition position) throws PulsarClientException {
        MessagePosition read = next();
        while (read != null && position.isAfter(read)) {
            read = next();
        }
        return read;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // the broker drops the subscription of a lost connection anyway
    public void close() {
        opening.thenAccept(Reader::closeAsync);
    }
}
