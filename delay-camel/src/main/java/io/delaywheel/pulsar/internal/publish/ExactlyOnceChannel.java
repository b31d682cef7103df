package io.delaywheel.pulsar.internal.publish;

import static java.util.Objects.requireNonNull;

import io.delaywheel.PayloadSchema;
import io.delaywheel.spi.Deduplication;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.PublishResult;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * An exactly-once destination: a producer for each producer name and partition. On a topic that allows fewer producers
 * than that, the names take turns: each closes its producers when it has published.
 */
public final class ExactlyOnceChannel implements DestinationChannel, Deduplication {

    private static final long PARTITIONS_FRESH_NS = TimeUnit.MINUTES.toNanos(1);
    private static final long IDLE_AT_LIMIT_NS = TimeUnit.SECONDS.toNanos(1);

    private final ProducerFactory producers;
    private final Executor executor;
    private final SendQueue queue = new SendQueue();
    private final Map<String, Named> streams = new ConcurrentHashMap<>();
    private final DeduplicationCheck check;
    private final ProducerLimit limit;
    private volatile List<String> partitions = List.of();
    private volatile long lookedUpNs;
    private volatile boolean reachable;
    private volatile boolean closed;
    private volatile @Nullable PayloadSchema schema;

    /** The producers of one name, in the order of the partitions. */
    private record Named(
            long epoch,
            BooleanSupplier owned,
            SenderGroup group,
            CompletableFuture<List<MessageSender>> senders,
            CompletableFuture<Long> lastSequence,
            Use use) {
        Optional<List<MessageSender>> opened() {
            return senders.isDone() && !senders.isCompletedExceptionally()
                    ? Optional.of(senders.join())
                    : Optional.empty();
        }

        CompletableFuture<Void> close() {
            // Those that are open close now, since a customizer may hold up the rest for good.
            return CompletableFuture.allOf(group.close(), senders)
                    .exceptionally(neverOpened -> null)
                    .thenCompose(unused -> group.close());
        }
    }

    /** Whether the producers of a name are needed. */
    private static final class Use {
        private long lastNs = System.nanoTime();
        private boolean publishing;

        synchronized void wanted() {
            lastNs = System.nanoTime();
        }

        synchronized void publishing(boolean publishing) {
            this.publishing = publishing;
            wanted();
        }

        synchronized boolean isIdle() {
            return !publishing && System.nanoTime() - lastNs > IDLE_AT_LIMIT_NS;
        }
    }

    public ExactlyOnceChannel(ProducerFactory producers) {
        this.producers = producers;
        this.executor = producers.executor();
        this.limit = new ProducerLimit(producers.to());
        this.check = new DeduplicationCheck(producers.to());
    }

    @Override
    public boolean isConnected() {
        return reachable && System.nanoTime() - lookedUpNs < PARTITIONS_FRESH_NS;
    }

    /** Looks the partitions up, and shows with a nameless producer that the topic takes messages and this schema. */
    @Override
    public CompletableFuture<Void> connect(@Nullable PayloadSchema next) {
        return CompletableFuture.completedFuture(next)
                .thenComposeAsync(producers::forTopic, executor)
                .thenCompose(MessageSender::close)
                .exceptionallyCompose(this::unlessCrowdedByOwnProducers)
                .thenCompose(unused -> lookUpPartitions())
                .thenAccept(names -> {
                    schema = next;
                    lookedUpNs = System.nanoTime();
                    reachable = true;
                });
    }

    private CompletableFuture<Void> unlessCrowdedByOwnProducers(Throwable error) {
        boolean ownAreOpen = streams.values().stream()
                .flatMap(named -> named.opened().stream().flatMap(List::stream))
                .anyMatch(MessageSender::isConnected);
        if (PublishFailures.isProducerLimit(error) && (ownAreOpen || (reachable && limit.isReached()))) {
            limit.reached();
            return CompletableFuture.completedFuture(null);
        }
        reachable = false;
        return CompletableFuture.failedFuture(error);
    }

    private CompletableFuture<List<String>> lookUpPartitions() {
        return producers.partitions().thenApply(names -> {
            partitions = List.copyOf(names);
            return names;
        });
    }

    @Override
    public int partition(Delivery message, int shard) {
        List<String> names = partitions;
        if (names.size() == 1 && names.get(0).equals(producers.to().topic())) {
            return -1;
        }
        String key = message.metadata().key();
        return Math.floorMod(
                key == null ? shard : KeyHash.of(key, producers.settings().hashingScheme()), names.size());
    }

    @Override
    public boolean hasPartition(String producer, int partition) {
        return Optional.ofNullable(streams.get(producer))
                .flatMap(Named::opened)
                .map(senders -> partition < senders.size())
                .orElse(true);
    }

    @Override
    public CompletableFuture<Long> open(String producer, long epoch, BooleanSupplier owned) {
        if (closed) {
            return CompletableFuture.failedFuture(new IllegalStateException("The producers were closed"));
        }
        Named known = streams.get(producer);
        if (known != null && known.epoch() == epoch && (!known.senders().isDone() || isWhole(known))) {
            known.use().wanted();
            return known.lastSequence();
        }
        CompletableFuture<Void> freed = known == null ? CompletableFuture.completedFuture(null) : known.close();
        SenderGroup group = new SenderGroup();
        CompletableFuture<List<MessageSender>> senders = freed.thenComposeAsync(unused -> lookUpPartitions(), executor)
                .thenComposeAsync(names -> openAll(producer, names, group), executor);
        Use use = new Use();
        CompletableFuture<Long> last = senders.handle((all, error) -> {
            if (error != null) {
                if (PublishFailures.isProducerLimit(error)) {
                    limit.reached();
                } else if (!PublishFailures.isBusy(error)) {
                    reachable = false;
                }
                throw new CompletionException(error);
            }
            use.wanted();
            return all.stream().mapToLong(MessageSender::lastSequence).max().orElse(-1);
        });
        streams.put(producer, new Named(epoch, owned, group, senders, last, use));
        return last;
    }

    private boolean isWhole(Named named) {
        return named.opened()
                .filter(all -> all.size() == partitions.size() && all.stream().allMatch(MessageSender::isConnected))
                .isPresent();
    }

    private CompletableFuture<List<MessageSender>> openAll(String name, List<String> names, SenderGroup group) {
        PayloadSchema first = schema;
        List<CompletableFuture<MessageSender>> all = names.stream()
                .map(CompletableFuture::completedFuture)
                .map(next -> group.add(next.thenCompose(partition -> producers.forStream(partition, name, first))))
                .toList();
        return CompletableFuture.allOf(all.toArray(CompletableFuture<?>[]::new))
                .thenApply(unused -> all.stream().map(CompletableFuture::join).toList())
                .exceptionallyCompose(
                        error -> group.close().thenCompose(unused -> CompletableFuture.failedFuture(error)));
    }

    @Override
    public void release(String producer) {
        Named named = streams.remove(producer);
        if (named != null) {
            named.close().exceptionally(error -> null);
        }
    }

    @Override
    public CompletableFuture<List<PublishResult>> publish(List<Delivery> messages, BooleanSupplier owned) {
        Map<Map.Entry<String, Integer>, List<Integer>> bySender = new LinkedHashMap<>();
        for (int i = 0; i < messages.size(); i++) {
            Delivery.Stamp stamp = requireNonNull(messages.get(i).stamp());
            bySender.computeIfAbsent(
                            Map.entry(stamp.producer(), Math.max(0, stamp.partition())), unused -> new ArrayList<>())
                    .add(i);
        }
        List<Named> used = bySender.keySet().stream()
                .map(Map.Entry::getKey)
                .distinct()
                .map(streams::get)
                .filter(Objects::nonNull)
                .toList();
        used.forEach(named -> named.use().publishing(true));
        PublishResult[] results = new PublishResult[messages.size()];
        List<CompletableFuture<Void>> runs = new ArrayList<>();
        bySender.forEach((place, indexes) -> runs.add(publish(
                        place.getKey(),
                        place.getValue(),
                        indexes.stream().map(messages::get).toList(),
                        owned)
                .thenAccept(own -> {
                    for (int i = 0; i < own.size(); i++) {
                        results[indexes.get(i)] = own.get(i);
                    }
                })));
        return CompletableFuture.allOf(runs.toArray(CompletableFuture<?>[]::new))
                .whenComplete(
                        (unused, error) -> used.forEach(named -> named.use().publishing(false)))
                .thenComposeAsync(unused -> closeEach(limit.isReached() ? used : List.of()), executor)
                .thenApply(unused -> List.of(results));
    }

    private CompletableFuture<List<PublishResult>> publish(
            String name, int partition, List<Delivery> messages, BooleanSupplier owned) {
        List<MessageSender> senders =
                Optional.ofNullable(streams.get(name)).flatMap(Named::opened).orElse(List.of());
        if (partition >= senders.size()) {
            return CompletableFuture.completedFuture(Collections.nCopies(
                    messages.size(), PublishResult.notSent("No producer is open on partition " + partition)));
        }
        MessageSender sender = senders.get(partition);
        return OrderedSend.send(sender, queue, messages, owned, executor)
                .thenComposeAsync(
                        results -> {
                            if (results.stream().anyMatch(result -> result.status() == PublishResult.Status.UNKNOWN)) {
                                return sender.close().thenApply(unused -> results);
                            }
                            return results.get(results.size() - 1).equals(PublishResult.ACKNOWLEDGED) && check.isDue()
                                    ? verify(name, partition, messages.get(messages.size() - 1))
                                            .thenApply(unused -> results)
                                    : CompletableFuture.completedFuture(results);
                        },
                        executor);
    }

    /** Opens a producer again that has just had a message acknowledged, to see whether the broker remembers it. */
    private CompletableFuture<Void> verify(String name, int partition, Delivery acknowledged) {
        Named named = streams.get(name);
        MessageSender sender = named == null
                ? null
                : named.opened().map(all -> all.get(partition)).orElse(null);
        if (sender == null) {
            return CompletableFuture.completedFuture(null);
        }
        return sender.close()
                .thenComposeAsync(unused -> producers.forStream(partitions.get(partition), name, schema), executor)
                .thenCompose(producer -> {
                    check.found(producer.lastSequence()
                            >= requireNonNull(acknowledged.stamp()).sequence());
                    return producer.close();
                })
                .exceptionally(error -> {
                    check.inconclusive();
                    return null;
                });
    }

    @Override
    public void releaseUnneeded() {
        boolean crowded = limit.isReached();
        streams.forEach((name, named) -> {
            boolean inTheWay =
                    crowded && named.lastSequence().isDone() && named.use().isIdle();
            if ((inTheWay || !named.owned().getAsBoolean()) && streams.remove(name, named)) {
                named.close().exceptionally(error -> null);
            }
        });
    }

    @Override
    public void abandon(List<Delivery> messages) {
        messages.stream()
                .map(message -> requireNonNull(message.stamp()).producer())
                .distinct()
                .forEach(this::release);
    }

    @Override
    public CompletableFuture<Void> close() {
        closed = true;
        reachable = false;
        streams.values()
                .forEach(named -> named.lastSequence()
                        .completeExceptionally(new IllegalStateException("The producers were closed")));
        CompletableFuture<Void> closing = closeEach(streams.values());
        streams.clear();
        return closing;
    }

    private static CompletableFuture<Void> closeEach(Collection<Named> names) {
        return CompletableFuture.allOf(names.stream().map(Named::close).toArray(CompletableFuture<?>[]::new));
    }
}
