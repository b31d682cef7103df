package io.delaywheel.pulsar.internal.compacted;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.ReaderBuilder;
import org.apache.pulsar.client.internal.DefaultImplementation;
import org.jspecify.annotations.Nullable;

/** A short look at which messages a partition holds from some entry on. It only ever serves to save a replay. */
final class PositionProbe implements AutoCloseable {

    private static final int READ_MILLIS = 250;
    /** For a message that the broker says it has. That answer can be out of date, so this wait is bounded too. */
    private static final int SLOW_READ_MILLIS = 3_000;

    private static final int MAX_QUEUE = 1000;

    private final CompletableFuture<? extends Reader<?>> opening;
    private final CheckDeadline deadline;

    private PositionProbe(ReaderBuilder<?> reader, long ledger, long entry, CheckDeadline deadline) {
        this.opening = reader.startMessageId(
                        DefaultImplementation.getDefaultImplementation().newMessageId(ledger, entry, -1))
                .startMessageIdInclusive()
                .createAsync();
        this.deadline = deadline;
    }

    /** What a compacted reader gets, from an entry on. */
    static PositionProbe compacted(
            ReaderSetup<?> setup, String partition, long ledger, long entry, CheckDeadline deadline) {
        return new PositionProbe(setup.newReader(partition).readCompacted(true), ledger, entry, deadline);
    }

    /** What was published and is not yet trimmed, from the entry of {@code from} on. */
    static PositionProbe log(
            ReaderSetup<?> setup, String partition, MessagePosition from, long expected, CheckDeadline deadline) {
        int queue = (int) Math.min(expected, MAX_QUEUE);
        return new PositionProbe(
                setup.newReader(partition).receiverQueueSize(queue), from.ledger(), from.entry(), deadline);
    }

    /** The next message's position, or null if none comes soon, which proves nothing. */
    @Nullable
    MessagePosition next() throws PulsarClientException {
        deadline.check();
        Reader<?> reader = deadline.await(opening);
        Message<?> message = reader.readNext(READ_MILLIS, MILLISECONDS);
        if (message == null && deadline.await(reader.hasMessageAvailableAsync())) {
            for (int waited = 0; message == null && waited < SLOW_READ_MILLIS; waited += CheckDeadline.SLICE_MILLIS) {
                deadline.check();
                message = reader.readNext(CheckDeadline.SLICE_MILLIS, MILLISECONDS);
            }
        }
        return message == null ? null : MessagePosition.of(message.getMessageId());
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
