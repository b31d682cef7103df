package io.delaywheel.pulsar.publish;

import io.delaywheel.Destination;
import io.delaywheel.PayloadSchema;
import io.delaywheel.spi.Deduplication;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.PublishResult;
import io.delaywheel.spi.Publisher;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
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

    private final Supplier<PulsarClient> client;
    private final Function<Destination, DestinationSettings> settings;
    private final ProducerCustomizer customizer;
    private final Map<Destination, Used> channels = new ConcurrentHashMap<>();
    private final Set<UnderWay> underWay = ConcurrentHashMap.newKeySet();
    private final ScheduledExecutorService executor;
    private final AtomicBoolean watching = new AtomicBoolean();

    private static final class Used {
        final Channel channel;
        volatile long atNs = System.nanoTime();

        Used(Channel channel) {
            this.channel = channel;
        }
    }

    private static final class UnderWay {
        final BooleanSupplier owned;
        final Runnable abandon;

        UnderWay(BooleanSupplier owned, Runnable abandon) {
            this.owned = owned;
            this.abandon = abandon;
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
        this.executor = new ScheduledThreadPoolExecutor(1, task -> {
            Thread thread = new Thread(task, "delay-publisher");
            thread.setDaemon(true);
            return thread;
        });
    }

    /**
     * Checks a destination's producer settings without touching the broker.
     *
     * @throws IllegalArgumentException if one would break a promise
     */
    public void validate(Destination to) {
        producers(to).validate();
    }

    @Override
    public boolean isConnected(Destination to) {
        return channel(to).isConnected();
    }

    @Override
    public CompletableFuture<Void> connect(Destination to, @Nullable PayloadSchema schema) {
        return channel(to).connect(schema);
    }

    @Override
    public CompletableFuture<List<PublishResult>> publish(
            Destination to, List<Delivery> messages, BooleanSupplier owned) {
        Channel channel = channel(to);
        UnderWay publish = new UnderWay(owned, () -> channel.abandon(messages));
        underWay.add(publish);
        return CompletableFuture.completedFuture(messages)
                .thenComposeAsync(all -> channel.publish(all, owned), executor)
                .whenComplete((results, error) -> underWay.remove(publish));
    }

    @Override
    public Optional<Deduplication> deduplication(Destination to) {
        return channel(to) instanceof Deduplication deduplication ? Optional.of(deduplication) : Optional.empty();
    }

    /** Closes the producers and ends this publisher's thread. Stop the engine first. */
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
                executor.shutdownNow();
            }
            executor.awaitTermination(CLOSE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private Producers producers(Destination to) {
        return new Producers(client, to, settings.apply(to), customizer);
    }

    private Channel channel(Destination to) {
        if (!watching.get() && watching.compareAndSet(false, true)) {
            Future<?> unused = executor.scheduleWithFixedDelay(this::watch, WATCH_MS, WATCH_MS, TimeUnit.MILLISECONDS);
        }
        Used used = channels.computeIfAbsent(to, unused -> {
            Producers producers = producers(to);
            return new Used(
                    producers.settings().exactlyOnce()
                            ? new StreamChannel(producers, executor)
                            : new TopicChannel(producers, executor));
        });
        used.atNs = System.nanoTime();
        return used.channel;
    }

    /** The client resends pending messages when it reconnects, which must not happen once another instance has taken over. */
    private void watch() {
        try {
            for (UnderWay publish : List.copyOf(underWay)) {
                if (!publish.owned.getAsBoolean() && underWay.remove(publish)) {
                    publish.abandon.run();
                }
            }
            channels.forEach((to, used) -> {
                used.channel.releaseUnowned();
                if (System.nanoTime() - used.atNs > IDLE_NS && channels.remove(to, used)) {
                    used.channel.close().exceptionally(error -> null);
                }
            });
        } catch (RuntimeException e) {
            log.warn("Could not close a producer", e);
        }
    }
}
