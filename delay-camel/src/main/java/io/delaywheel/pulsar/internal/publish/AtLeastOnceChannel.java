package io.delaywheel.pulsar.internal.publish;

import io.delaywheel.PayloadSchema;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.PublishResult;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A destination behind one producer, which sends every schema so that a key keeps its order across them. */
public final class AtLeastOnceChannel implements DestinationChannel {

    /** How long a producer gets to reconnect by itself, as after a topic has moved, before it is replaced. */
    private static final int RECONNECT_CHECKS = 40;

    private static final long RECONNECT_CHECK_MS = 50;

    private final ProducerFactory producers;
    private final Executor executor;
    private final SendQueue queue = new SendQueue();
    private volatile @Nullable MessageSender sender;

    private volatile boolean closed;
    private CompletableFuture<?> opening = CompletableFuture.completedFuture(null);

    public AtLeastOnceChannel(ProducerFactory producers) {
        this.producers = producers;
        this.executor = producers.executor();
    }

    @Override
    public boolean isConnected() {
        MessageSender current = sender;
        return current != null && current.isConnected();
    }

    @Override
    public CompletableFuture<Void> connect(@Nullable PayloadSchema schema) {
        return reconnects(RECONNECT_CHECKS)
                .thenCompose(reconnected -> reconnected
                        ? CompletableFuture.completedFuture(null)
                        : inTurn(() -> drop().thenCompose(unused -> open(schema)))
                                .thenApply(opened -> null));
    }

    @Override
    public CompletableFuture<List<PublishResult>> publish(List<Delivery> messages, BooleanSupplier owned) {
        MessageSender current = sender;
        return current == null
                ? CompletableFuture.completedFuture(
                        Collections.nCopies(messages.size(), PublishResult.notSent("The producer was closed")))
                : publish(current, messages, owned);
    }

    private CompletableFuture<List<PublishResult>> publish(
            MessageSender through, List<Delivery> messages, BooleanSupplier owned) {
        return OrderedSend.send(through, queue, messages, owned, executor)
                .thenApplyAsync(
                        results -> {
                            // Nothing more is claimed until a new producer has shown that the topic takes messages.
                            if (results.stream().anyMatch(result -> result.status() == PublishResult.Status.UNKNOWN)) {
                                through.close().exceptionally(error -> null);
                            }
                            return results;
                        },
                        executor);
    }

    @Override
    public void abandon(List<Delivery> messages) {
        drop().exceptionally(error -> null);
    }

    @Override
    public CompletableFuture<Void> close() {
        closed = true;
        return drop();
    }

    /** Runs work that may open the producer after any earlier such work, so that there is never a second one. */
    private synchronized <T> CompletableFuture<T> inTurn(Supplier<CompletableFuture<T>> work) {
        CompletableFuture<T> result = opening.thenComposeAsync(unused -> work.get(), executor);
        opening = result.handle((unused, error) -> true);
        return result;
    }

    private CompletableFuture<MessageSender> open(@Nullable PayloadSchema schema) {
        return CompletableFuture.completedFuture(schema)
                .thenComposeAsync(producers::forTopic, executor)
                .thenCompose(opened -> {
                    sender = opened;
                    return closed ? drop().thenApply(unused -> opened) : CompletableFuture.completedFuture(opened);
                });
    }

    private CompletableFuture<Void> drop() {
        MessageSender former = sender;
        sender = null;
        return former == null ? CompletableFuture.completedFuture(null) : former.close();
    }

    private CompletableFuture<Boolean> reconnects(int checksLeft) {
        MessageSender current = sender;
        if (current == null || current.isClosed() || current.isConnected() || checksLeft == 0) {
            return CompletableFuture.completedFuture(current != null && current.isConnected());
        }
        return new CompletableFuture<Boolean>()
                .completeOnTimeout(true, RECONNECT_CHECK_MS, TimeUnit.MILLISECONDS)
                .thenCompose(tick -> reconnects(checksLeft - 1));
    }
}
