package io.delaywheel.pulsar.publish;

import io.delaywheel.Destination;
import io.delaywheel.PayloadSchema;
import io.delaywheel.internal.CallbackQueue;
import io.delaywheel.pulsar.internal.publish.ChannelUse;
import io.delaywheel.pulsar.internal.publish.ProducerFactory;
import io.delaywheel.pulsar.internal.publish.PublisherThreads;
import io.delaywheel.spi.Deduplication;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.PublishResult;
import io.delaywheel.spi.Publisher;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.pulsar.client.api.PulsarClient;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes due messages with Pulsar's own producers, on the application's client. Producers are opened ahead of a
 * destination's next message and closed after three idle minutes.
 */
public final class PulsarPublisher implements Publisher, AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(PulsarPublisher.class);
    private static final long WATCH_MS = 100;
    private static final long CLOSE_SECONDS = 5;

    /** Longer than the two minutes by which a producer may be opened ahead of its message. */
    private static final Duration IDLE = Duration.ofMinutes(3);

    /** How many channels a watch looks at for idleness, so that it costs the same however many there are. */
    private static final int IDLE_CHECKS = 100;

    /** A destination whose customizer or interceptors hold this many threads stays down until one of them returns. */
    private static final int MOST_BLOCKED_THREADS = 4;

    private final Supplier<PulsarClient> client;
    private final Function<Destination, DestinationSettings> settings;
    private final ProducerCustomizer customizer;
    private final Duration idle;
    private final Map<Destination, ChannelUse> channels = new ConcurrentHashMap<>();
    private final Set<ChannelUse> deduplicating = ConcurrentHashMap.newKeySet();

    private final Set<UnderWay> underWay = ConcurrentHashMap.newKeySet();
    private final ScheduledExecutorService watcher =
            new ScheduledThreadPoolExecutor(1, daemons("delay-publisher-watch"));
    private final PublisherThreads threads = new PublisherThreads(daemons("delay-publisher"));
    private final Map<Destination, CallbackQueue> interceptorCalls = new ConcurrentHashMap<>();
    private final AtomicBoolean watching = new AtomicBoolean();
    private Iterator<Destination> unchecked = Collections.emptyIterator();

    private static final class UnderWay {
        final ChannelUse used;
        final List<Delivery> messages;
        final BooleanSupplier owned;
        final CompletableFuture<List<PublishResult>> results;
        boolean abandoned;

        UnderWay(ChannelUse used, List<Delivery> messages, BooleanSupplier owned) {
            this.used = used;
            this.messages = messages;
            this.owned = owned;
            this.results = used.publish(messages, owned);
        }
    }

    /** @param client gives the same client each time; it is first asked when a message is near, and is never closed here */
    public PulsarPublisher(
            Supplier<PulsarClient> client,
            Function<Destination, DestinationSettings> settings,
            ProducerCustomizer customizer) {
        this(client, settings, customizer, IDLE);
    }

    PulsarPublisher(
            Supplier<PulsarClient> client,
            Function<Destination, DestinationSettings> settings,
            ProducerCustomizer customizer,
            Duration idle) {
        this.idle = idle;
        this.client = client;
        this.settings = settings;
        this.customizer = customizer;
    }

    private static ThreadFactory daemons(String name) {
        return task -> {
            Thread thread = new Thread(task, name);
            thread.setDaemon(true);
            return thread;
        };
    }

    /**
     * Checks a destination's producer settings without touching the broker.
     *
     * @throws IllegalArgumentException if one would break a promise
     */
    public void validate(Destination to) {
        producers(to, Runnable::run).validate();
    }

    @Override
    public boolean isConnected(Destination to) {
        return use(to).channel().isConnected();
    }

    @Override
    public CompletableFuture<Void> connect(Destination to, @Nullable PayloadSchema schema) {
        return threads.holdsThreads(to, MOST_BLOCKED_THREADS)
                .map(reason -> CompletableFuture.<Void>failedFuture(new TimeoutException(reason)))
                .orElseGet(() -> use(to).connect(schema));
    }

    @Override
    public CompletableFuture<List<PublishResult>> publish(
            Destination to, List<Delivery> messages, BooleanSupplier owned) {
        UnderWay publish = new UnderWay(use(to), messages, owned);
        underWay.add(publish);
        return publish.results.whenComplete((results, error) -> underWay.remove(publish));
    }

    @Override
    public Optional<Deduplication> deduplication(Destination to) {
        ChannelUse used = use(to);
        if (used.channel() instanceof Deduplication deduplication) {
            deduplicating.add(used);
            return Optional.of(deduplication);
        }
        return Optional.empty();
    }

    /** Closes the producers and ends this publisher's threads. Stop the engine first. */
    @Override
    public void close() {

        CompletableFuture<?>[] closing =
                channels.values().stream().map(ChannelUse::close).toArray(CompletableFuture<?>[]::new);
        channels.clear();
        try {
            try {
                CompletableFuture.allOf(closing).get(CLOSE_SECONDS, TimeUnit.SECONDS);
            } catch (ExecutionException | TimeoutException e) {
                log.debug("Not every producer confirmed its closing", e);
            } finally {
                watcher.shutdownNow();
                threads.stop(Duration.ofSeconds(CLOSE_SECONDS));
                underWay.forEach(publish ->
                        publish.results.completeExceptionally(new IllegalStateException("The publisher was closed")));
            }
            long untilNs = System.nanoTime() + TimeUnit.SECONDS.toNanos(CLOSE_SECONDS);
            interceptorCalls.values().forEach(calls -> calls.finish(untilNs));
            watcher.awaitTermination(CLOSE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private ProducerFactory producers(Destination to, Executor executor) {
        return new ProducerFactory(client, to, settings.apply(to), customizer, executor, () -> interceptorCalls(to));
    }

    private CallbackQueue interceptorCalls(Destination to) {
        return interceptorCalls.computeIfAbsent(
                to, unused -> new CallbackQueue("delay-interceptor", "A producer interceptor of " + to));
    }

    private ChannelUse use(Destination to) {
        if (!watching.get() && watching.compareAndSet(false, true)) {
            Future<?> unused = watcher.scheduleWithFixedDelay(this::watch, WATCH_MS, WATCH_MS, TimeUnit.MILLISECONDS);
        }
        return channels.compute(to, (unused, known) -> {
            if (known != null) {
                known.wanted();
                return known;
            }
            PublisherThreads.SerialQueue queue = threads.newQueue(to);
            return new ChannelUse(producers(to, queue), queue);
        });
    }

    /** The client resends pending messages when it reconnects, which must not happen once another instance has taken over. */
    private void watch() {
        try {
            threads.resize();
            for (UnderWay publish : underWay) {
                publish.used.wanted();
                if (!publish.abandoned && !publish.owned.getAsBoolean()) {
                    publish.abandoned = true;
                    publish.used.channel().abandon(publish.messages);
                }
            }
            deduplicating.removeIf(ChannelUse::isClosed);
            deduplicating.forEach(used -> used.channel().releaseUnneeded());
            threads.blocked().forEach(this::giveUpIfOverdue);

            if (!unchecked.hasNext()) {
                unchecked = channels.keySet().iterator();
            }
            for (int i = 0; i < IDLE_CHECKS && unchecked.hasNext(); i++) {
                forgetIfIdle(unchecked.next());
            }
        } catch (Throwable e) {
            log.warn("Could not close a producer", e);
        }
    }

    private void forgetIfIdle(Destination to) {
        ChannelUse used = channels.get(to);
        if (used != null && channels.computeIfPresent(to, (unused, own) -> own.isIdleFor(idle) ? null : own) == null) {
            var unusedClosing = used.close();
            // A blocked queue stays, so that its destination never holds a second thread.
            interceptorCalls.computeIfPresent(
                    to, (unused, calls) -> calls.fault().isPresent() ? calls : null);
        }
    }

    /** Leaves a blocked channel behind, closed so that it sends nothing late. The next attempt gets a new one. */
    private void giveUpIfOverdue(PublisherThreads.Running task) {
        ChannelUse used = channels.get(task.to());
        if (used == null || !used.isBlockedBy(task)) {
            return;
        }
        TimeoutException failure = new TimeoutException(task.reason());
        log.warn("The producers of {} are replaced. {}", task.to(), failure.getMessage());
        channels.remove(task.to(), used);
        var unused = used.close();
        used.failConnecting(failure);
        underWay.stream()
                .filter(publish -> publish.used.equals(used))
                .forEach(publish -> publish.results.completeExceptionally(failure));
    }

    /** How many destinations something is kept for. */
    int destinations() {
        return Math.max(channels.size(), Math.max(deduplicating.size(), interceptorCalls.size()));
    }
}
