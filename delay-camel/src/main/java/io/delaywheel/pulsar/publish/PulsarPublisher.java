package io.delaywheel.pulsar.publish;

import io.delaywheel.Destination;
import io.delaywheel.PayloadSchema;
import io.delaywheel.internal.CallbackQueue;
import io.delaywheel.pulsar.internal.publish.AtLeastOnceChannel;
import io.delaywheel.pulsar.internal.publish.DestinationChannel;
import io.delaywheel.pulsar.internal.publish.ExactlyOnceChannel;
import io.delaywheel.pulsar.internal.publish.ProducerFactory;
import io.delaywheel.pulsar.internal.publish.PublisherThreads;
import io.delaywheel.spi.Deduplication;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.PublishResult;
import io.delaywheel.spi.Publisher;
import java.time.Duration;
import java.util.Collections;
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
 * destination's next message and closed after ten idle minutes.
 */
public final class PulsarPublisher implements Publisher, AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(PulsarPublisher.class);
    private static final long WATCH_MS = 100;
    private static final long IDLE_NS = TimeUnit.MINUTES.toNanos(10);
    private static final long CLOSE_SECONDS = 5;
    private static final Duration LEAST_TASK_WAIT = Duration.ofSeconds(10);

    /** A destination whose customizer or interceptors hold this many threads stays down until one of them returns. */
    private static final int MOST_BLOCKED_THREADS = 4;

    private final Supplier<PulsarClient> client;
    private final Function<Destination, DestinationSettings> settings;
    private final ProducerCustomizer customizer;
    private final Map<Destination, Used> channels = new ConcurrentHashMap<>();
    private final Set<UnderWay> underWay = ConcurrentHashMap.newKeySet();
    private final ScheduledExecutorService watcher =
            new ScheduledThreadPoolExecutor(1, daemons("delay-publisher-watch"));
    private final PublisherThreads threads = new PublisherThreads(daemons("delay-publisher"));
    private final Map<Destination, CallbackQueue> interceptorCalls = new ConcurrentHashMap<>();
    private final AtomicBoolean watching = new AtomicBoolean();

    private static final class Used {
        final DestinationChannel channel;
        final PublisherThreads.SerialQueue queue;
        final Duration longestTask;
        volatile long atNs = System.nanoTime();
        volatile CompletableFuture<Void> connecting = CompletableFuture.completedFuture(null);

        Used(ProducerFactory producers, PublisherThreads.SerialQueue queue) {
            this.channel = producers.settings().exactlyOnce()
                    ? new ExactlyOnceChannel(producers)
                    : new AtLeastOnceChannel(producers);
            this.queue = queue;
            this.longestTask = Collections.max(
                    List.of(LEAST_TASK_WAIT, producers.settings().sendTimeout()));
        }

        /** An attempt that its caller has given up on may still run, and gets no second beside it. */
        synchronized CompletableFuture<Void> connect(@Nullable PayloadSchema schema) {
            if (connecting.isDone()) {
                connecting = channel.connect(schema).copy();
            }
            return connecting;
        }
    }

    private static final class UnderWay {
        final Used used;
        final List<Delivery> messages;
        final BooleanSupplier owned;
        final CompletableFuture<List<PublishResult>> results;
        boolean abandoned;

        UnderWay(Used used, List<Delivery> messages, BooleanSupplier owned) {
            this.used = used;
            this.messages = messages;
            this.owned = owned;
            this.results = CompletableFuture.completedFuture(messages)
                    .thenComposeAsync(all -> used.channel.publish(all, owned), used.queue)
                    .copy();
        }
    }

    /** @param client gives the same client each time; it is first asked when a message is near, and is never closed here */
    public PulsarPublisher(
            Supplier<PulsarClient> client,
            Function<Destination, DestinationSettings> settings,
            ProducerCustomizer customizer) {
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
        return use(to).channel.isConnected();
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
        return use(to).channel instanceof Deduplication deduplication ? Optional.of(deduplication) : Optional.empty();
    }

    /** Closes the producers and ends this publisher's threads. Stop the engine first. */
    @Override
    public void close() {
        CompletableFuture<?>[] closing =
                channels.values().stream().map(used -> used.channel.close()).toArray(CompletableFuture<?>[]::new);
        channels.clear();
        try {
            try {
                CompletableFuture.allOf(closing).get(CLOSE_SECONDS, TimeUnit.SECONDS);
            } catch (ExecutionException | TimeoutException e) {
                log.debug("Not every producer confirmed its closing", e);
            } finally {
                watcher.shutdownNow();
                threads.stop(Duration.ofSeconds(CLOSE_SECONDS));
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

    private Used use(Destination to) {
        if (!watching.get() && watching.compareAndSet(false, true)) {
            Future<?> unused = watcher.scheduleWithFixedDelay(this::watch, WATCH_MS, WATCH_MS, TimeUnit.MILLISECONDS);
        }
        Used used = channels.computeIfAbsent(to, unused -> {
            PublisherThreads.SerialQueue queue = threads.newQueue(to);
            return new Used(producers(to, queue), queue);
        });
        used.atNs = System.nanoTime();
        return used;
    }

    /** The client resends pending messages when it reconnects, which must not happen once another instance has taken over. */
    private void watch() {
        try {
            threads.resize();
            for (UnderWay publish : underWay) {
                if (!publish.abandoned && !publish.owned.getAsBoolean()) {
                    publish.abandoned = true;
                    publish.used.channel.abandon(publish.messages);
                }
            }
            channels.forEach((to, used) -> {
                used.channel.releaseUnneeded();
                used.queue.blockedFor(used.longestTask).ifPresent(reason -> giveUp(to, used, reason));
                if (System.nanoTime() - used.atNs > IDLE_NS && channels.remove(to, used)) {
                    used.channel.close().exceptionally(error -> null);
                    // A blocked queue stays, so that its destination never holds a second thread.
                    interceptorCalls.computeIfPresent(
                            to, (unused, calls) -> calls.fault().isPresent() ? calls : null);
                }
            });
        } catch (Throwable e) {
            log.warn("Could not close a producer", e);
        }
    }

    /** Leaves a blocked channel behind, closed so that it sends nothing late. The next attempt gets a new one. */
    private void giveUp(Destination to, Used used, String reason) {
        log.warn("The producers of {} are replaced. {}", to, reason);
        channels.remove(to, used);
        used.channel.close().exceptionally(error -> null);
        TimeoutException failure = new TimeoutException(reason);
        used.connecting.completeExceptionally(failure);
        underWay.stream()
                .filter(publish -> publish.used.equals(used))
                .forEach(publish -> publish.results.completeExceptionally(failure));
    }
}
