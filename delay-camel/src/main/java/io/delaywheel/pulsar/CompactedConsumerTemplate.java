package io.delaywheel.pulsar;

import io.delaywheel.Destination;
import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.internal.compacted.CompactionRisks;
import io.delaywheel.pulsar.internal.compacted.ReadCounters;
import io.delaywheel.pulsar.internal.compacted.ReaderMemory;
import io.delaywheel.pulsar.internal.compacted.ReaderMemory.Values;
import io.delaywheel.pulsar.internal.compacted.ReaderSetup;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;

/**
 * Reads a compacted topic without stale values: no value is handed over if the broker had acknowledged a newer one for
 * its key before the call began. That holds whether compaction ran before, during or never. Where it cannot be checked,
 * the call fails with a {@link CompactedReadException}.
 *
 * <pre>{@code
 * Map<String, Price> prices = template.snapshot("prices", Schema.JSON(Price.class));
 * }</pre>
 *
 * <p>It is safe for many threads, needs only the right to consume, and leaves no subscription behind. Every snapshot,
 * reader and listener starts from the beginning of the topic, which must therefore keep its data.
 */
public final class CompactedConsumerTemplate implements AutoCloseable {

    private final Supplier<? extends PulsarClient> client;
    private final CompactedOptions options;
    private final ReadCounters counts;
    private final CompactionRisks risks;
    private final Set<AutoCloseable> open = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    public CompactedConsumerTemplate(PulsarClient client) {
        this(client, CompactedOptions.defaults());
    }

    public CompactedConsumerTemplate(PulsarClient client, CompactedOptions options) {
        this(constant(Objects.requireNonNull(client, "client")), options);
    }

    /** The supplier is asked at each use, and not before the first. It is first asked on a caller's own thread. */
    public CompactedConsumerTemplate(Supplier<? extends PulsarClient> client, CompactedOptions options) {
        this(client, options, new ReadCounters(), new CompactionRisks());
    }

    private CompactedConsumerTemplate(
            Supplier<? extends PulsarClient> client,
            CompactedOptions options,
            ReadCounters counts,
            CompactionRisks risks) {
        this.client = Objects.requireNonNull(client, "client");
        this.options = Objects.requireNonNull(options, "options");
        this.counts = counts;
        this.risks = risks;
    }

    private static Supplier<PulsarClient> constant(PulsarClient client) {
        return () -> client;
    }

    public CompactedOptions options() {
        return options;
    }

    /** A template with other options that shares this one's client and counts. It is closed on its own. */
    public CompactedConsumerTemplate withOptions(CompactedOptions other) {
        return new CompactedConsumerTemplate(client, other, counts, risks);
    }

    /** The latest value of every live key. */
    public <T> Snapshot<T> snapshot(String topic, Schema<T> schema) {
        return snapshot(topic, schema, List.of());
    }

    /** As {@link #snapshot(String, Schema)}; {@link Snapshot#gone()} tells which of the known keys are no more. */
    public <T> Snapshot<T> snapshot(String topic, Schema<T> schema, Collection<String> knownKeys) {
        try (CompactedReader<T> reader = newReader(setup(topic, schema, Values.KEPT), knownKeys)) {
            return new Snapshot<>(reader.receiveAll());
        }
    }

    /** Reads the topic up to its end, and returns a reader that hands over every live key and then every change. */
    public <T> CompactedReader<T> open(String topic, Schema<T> schema) {
        return open(topic, schema, List.of());
    }

    /** As {@link #open(String, Schema)}, with a delete for each of the known keys that is no more. */
    public <T> CompactedReader<T> open(String topic, Schema<T> schema, Collection<String> knownKeys) {
        CompactedReader<T> reader = newReader(setup(topic, schema, Values.FETCHED_AGAIN), knownKeys);
        try {
            reader.check();
            return reader;
        } catch (RuntimeException e) {
            reader.close();
            throw e;
        }
    }

    /**
     * Starts a thread that gives the handler every live key and then every change. It returns at once, also while the
     * broker is down, and fails only if there is no client to read with.
     */
    public <T> CompactedListener listen(String topic, Schema<T> schema, CompactedHandler<T> handler) {
        return listen(topic, schema, List.of(), handler);
    }

    /** As {@link #listen(String, Schema, CompactedHandler)}, with a delete for each known key that is no more. */
    public <T> CompactedListener listen(
            String topic, Schema<T> schema, Collection<String> knownKeys, CompactedHandler<T> handler) {
        Objects.requireNonNull(handler, "handler");
        ReaderSetup<T> setup = setup(topic, schema, Values.FETCHED_AGAIN);
        // Finding the client may create beans, which another thread must not do while the application starts.
        Objects.requireNonNull(client.get(), "client");
        CompactedListener listener = register(new CompactedListener(setup, knownKeys, handler, open::remove));
        listener.start();
        return listener;
    }

    /** The current value of a counter, cheap enough for a meter to poll. */
    public long count(CompactedCount what) {
        return counts.get(what);
    }

    /** Closes the readers and listeners that are still open. The client is the caller's, and stays open. */
    @Override
    public void close() {
        closed = true;
        for (AutoCloseable each : open) {
            if (each instanceof CompactedListener listener) {
                listener.close();
            } else if (each instanceof CompactedReader<?> reader) {
                reader.close();
            }
        }
    }

    private <T> CompactedReader<T> newReader(ReaderSetup<T> setup, Collection<String> knownKeys) {
        return register(new CompactedReader<>(setup, knownKeys, open::remove));
    }

    private <C extends AutoCloseable> C register(C opened) {
        open.add(opened);
        if (closed) {
            open.remove(opened);
            throw new IllegalStateException("This CompactedConsumerTemplate is closed.");
        }
        return opened;
    }

    private <T> ReaderSetup<T> setup(String topic, Schema<T> schema, Values values) {
        String fullName = Destination.of(Objects.requireNonNull(topic, "topic"), options.namespace())
                .topic();
        if (!fullName.startsWith("persistent://")) {
            throw new IllegalArgumentException(
                    Text.quote(topic) + " keeps no messages, so it has no latest values. Use a persistent topic.");
        }
        return new ReaderSetup<>(
                client,
                fullName,
                Objects.requireNonNull(schema, "schema"),
                options,
                counts,
                risks,
                new ReaderMemory(fullName, options, values));
    }
}
