package io.delaywheel.pulsar;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.ReaderBuilder;
import org.apache.pulsar.client.internal.DefaultImplementation;
import org.jspecify.annotations.Nullable;

/** A short look at which messages a partition holds from some entry on. It only ever serves to save a replay. */
final class Peek implements AutoCloseable {

    private static final int READ_MILLIS = 250;
    /** For a message that the broker says it has. That answer can be out of date, so this wait is bounded too. */
    private static final int SLOW_READ_MILLIS = 3_000;

    private static final int MAX_QUEUE = 1000;

    private final CompletableFuture<? extends Reader<?>> opening;
    private final Patience patience;

    private Peek(ReaderBuilder<?> reader, long ledger, long entry, Patience patience) {
        this.opening = reader.startMessageId(
                        DefaultImplementation.getDefaultImplementation().newMessageId(ledger, entry, -1))
                .startMessageIdInclusive()
                .createAsync();
        this.patience = patience;
    }

    /** What a compacted reader gets, from an entry on. */
    static Peek compacted(Source<?> source, String partition, long ledger, long entry, Patience patience) {
        return new Peek(source.newReader(partition).readCompacted(true), ledger, entry, patience);
    }

    /** What was published and is not yet trimmed, from the entry of {@code from} on. */
    static Peek log(Source<?> source, String partition, Position from, long expected, Patience patience) {
        int queue = (int) Math.min(expected, MAX_QUEUE);
        return new Peek(source.newReader(partition).receiverQueueSize(queue), from.ledger(), from.entry(), patience);
    }

    /** The next message's position, or null if none comes soon, which proves nothing. */
    @Nullable
    Position next() throws PulsarClientException {
        patience.check();
        Reader<?> reader = patience.await(opening);
        Message<?> message = reader.readNext(READ_MILLIS, MILLISECONDS);
        if (message == null && patience.await(reader.hasMessageAvailableAsync())) {
            for (int waited = 0; message == null && waited < SLOW_READ_MILLIS; waited += Patience.SLICE_MILLIS) {
                patience.check();
                message = reader.readNext(Patience.SLICE_MILLIS, MILLISECONDS);
            }
        }
        return message == null ? null : Position.of(message.getMessageId());
    }

    /** As {@link #next}, passing over what lies before {@code position}. */
    @Nullable
    Position skipTo(Position position) throws PulsarClientException {
        Position read = next();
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
