package io.delaywheel.pulsar;

import io.delaywheel.Destination;
import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.internal.compacted.CompactionRisks;
import io.delaywheel.pulsar.internal.compacted.ReadCounters;
import io.delaywheel.pulsar.internal.compacted.ReaderMemory;
import io.delaywheel.pulsar.internal.compacted.ReaderMemory.Values;
import io.delaywheel.pulsar.internal.compacted.ReaderSetup;
import io.delaywheel.pulsar.internal.listener.Followers;
import io.delaywheel.spi.Checkpoint;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;
import org.jspecify.annotations.Nullable;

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
 * table, reader and listener starts from the beginning of the topic, which must therefore keep its data.
 */
public final class CompactedConsumerTemplate implements AutoCloseable {

    private final Supplier<? extends PulsarClient> client;
    private final CompactedOptions options;
    private final ReadCounters counts;
    private final CompactionRisks risks;
    private final Followers followers;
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
        this(client, options, new ReadCounters(), new CompactionRisks(), new Followers());
    }

    private CompactedConsumerTemplate(
            Supplier<? extends PulsarClient> client,
            CompactedOptions options,
            ReadCounters counts,
            CompactionRisks risks,
            Followers followers) {
        this.followers = followers;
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

    /** A template with other options that shares this one's client, counts and statuses. It is closed on its own. */
    public CompactedConsumerTemplate withOptions(CompactedOptions other) {
        return new CompactedConsumerTemplate(client, other, counts, risks, followers);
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
        return listen(topic, schema, knownKeys, null, handler);
    }

    /**
     * As {@link #listen(String, Schema, CompactedHandler)}, for a handler that keeps a copy in the application's database. Each
     * call runs in a transaction that also moves the checkpoint. After a restart, the handler gets only the keys that have
     * changed or were deleted since. One instance runs a checkpoint at a time.
     *
     * @param checkpoint from {@link io.delaywheel.Checkpoints#named}
     */
    public <T> CompactedListener resume(
            String topic, Schema<T> schema, Checkpoint checkpoint, CompactedHandler<T> handler) {
        if (statuses().stream().anyMatch(other -> checkpoint.name().equals(other.checkpoint()))) {
            throw new IllegalArgumentException(
                    "Another listener here has the checkpoint " + Text.quote(checkpoint.name())
                            + ", and each would miss what the other is given. Give each its own.");
        }
        return listen(topic, schema, List.of(), checkpoint, handler);
    }

    private <T> CompactedListener listen(
            String topic,
            Schema<T> schema,
            Collection<String> knownKeys,
            @Nullable Checkpoint checkpoint,
            CompactedHandler<T> handler) {
        Objects.requireNonNull(handler, "handler");
        ReaderSetup<T> setup = setup(topic, schema, Values.FETCHED_AGAIN);
        CompactedListener listener =
                register(new CompactedListener(setup, knownKeys, checkpoint, handler, this::forget));
        followers.add(listener, listener::status);
        listener.start();
        return listener;
    }

    /**
     * Reads the topic up to its end, and returns a table that follows it from there.
     *
     * @throws CompactedReadException if the end cannot be reached
     */
    public <T> CompactedTable<T> table(String topic, Schema<T> schema) {
        CompactedTable<T> table = tableInBackground(topic, schema);
        try {
            table.load();
            return table;
        } catch (RuntimeException e) {
            table.close();
            throw e;
        }
    }

    /** As {@link #table}, but it returns at once, also while the broker is down, and the table fills meanwhile. */
    public <T> CompactedTable<T> tableInBackground(String topic, Schema<T> schema) {
        CompactedTable<T> table = register(new CompactedTable<>(setup(topic, schema, Values.KEPT), this::forget));
        followers.add(table, table::status);
        table.start();
        return table;
    }

    /** How the open listeners and tables are doing. */
    public List<CompactedStatus> statuses() {
        return followers.statuses();
    }

    /** Tells an observer the topic of each listener and table, those that are open already included. */
    public void observeTopics(Consumer<String> observer) {
        followers.observe(observer);
    }

    private void forget(AutoCloseable follower) {
        open.remove(follower);
        followers.remove(follower);
    }

    /** The current value of a counter, cheap enough for a meter to poll. */
    public long count(CompactedCount what) {
        return counts.get(what);
    }

    /** Closes the tables, readers and listeners that are still open. The client is the caller's, and stays open. */
    @Override
    public void close() {
        closed = true;
        for (AutoCloseable each : open) {
            if (each instanceof CompactedListener listener) {
                listener.close();
            } else if (each instanceof CompactedTable<?> table) {
                table.close();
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
        // Finding the client may create beans, which another thread must not do while the application starts.
        Objects.requireNonNull(client.get(), "client");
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
