package io.delaywheel.pulsar.publish;

import io.delaywheel.PayloadSchema;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.PublishResult;
import io.delaywheel.spi.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A destination behind one producer, which sends every schema so that a key keeps its order across them. */
final class TopicChannel implements Channel {

    /** How long a producer gets to reconnect by itself, as after a topic has moved, before it is replaced. */
    private static final int RECONNECT_CHECKS = 40;

    private static final long RECONNECT_CHECK_MS = 50;

    private final Producers producers;
    private final ScheduledExecutorService executor;
    private volatile @Nullable Outlet outlet;

    /** Whether the topic answered but turned down the last schema, so that a publish has to open the producer. */
    private volatile boolean awaitsGoodSchema;

    private volatile boolean closed;
    private CompletableFuture<?> opening = CompletableFuture.completedFuture(null);

    TopicChannel(Producers producers, ScheduledExecutorService executor) {
        this.producers = producers;
        this.executor = executor;
    }

    @Override
    public boolean isConnected() {
        Outlet current = outlet;
        return current == null ? awaitsGoodSchema : current.isConnected();
    }

    @Override
    public CompletableFuture<Void> connect(@Nullable PayloadSchema schema) {
        return reconnects(RECONNECT_CHECKS)
                .thenCompose(reconnected -> reconnected
                        ? CompletableFuture.completedFuture(null)
                        : inTurn(() -> drop().thenCompose(unused -> open(schema)))
                                .handle((opened, error) -> {
                                    if (error != null && !Failures.isBadSchema(error)) {
                                        throw new CompletionException(error);
                                    }
                                    return null;
                                }));
    }

    @Override
    public CompletableFuture<List<PublishResult>> publish(List<Delivery> messages, BooleanSupplier owned) {
        Outlet current = outlet;
        return current == null
                ? inTurn(() -> openAndPublish(messages, 0, new HashMap<>(), owned))
                : publish(current, messages, owned);
    }

    private CompletableFuture<List<PublishResult>> publish(
            Outlet through, List<Delivery> messages, BooleanSupplier owned) {
        return Run.send(through, messages, owned, executor)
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

    /** Opens the producer with the first schema that the topic takes, and rejects the messages before it. */
    private CompletableFuture<List<PublishResult>> openAndPublish(
            List<Delivery> messages,
            int from,
            Map<Optional<PayloadSchema>, PublishResult> refused,
            BooleanSupplier owned) {
        List<PublishResult> results = new ArrayList<>();
        for (Delivery message : messages.subList(from, messages.size())) {
            PublishResult refusal =
                    refused.get(Optional.ofNullable(message.payload().schema()));
            if (refusal == null) {
                break;
            }
            results.add(refusal);
        }
        int first = from + results.size();
        if (first == messages.size()) {
            return CompletableFuture.completedFuture(results);
        }
        List<Delivery> rest = messages.subList(first, messages.size());
        PayloadSchema schema = rest.get(0).payload().schema();
        Outlet current = outlet;
        CompletableFuture<Outlet> producer =
                current == null ? open(schema) : CompletableFuture.completedFuture(current);
        return producer.handle((opened, error) -> Optional.ofNullable(error))
                .thenComposeAsync(
                        failure -> {
                            if (failure.isEmpty()) {
                                return publish(producer.join(), rest, owned);
                            }
                            if (!Failures.isBadSchema(failure.get())) {
                                return CompletableFuture.completedFuture(Collections.nCopies(
                                        rest.size(), PublishResult.notSent(Text.reason(failure.get()))));
                            }
                            refused.put(Optional.ofNullable(schema), Failures.judge(failure.get()));
                            return openAndPublish(messages, first, refused, owned);
                        },
                        executor)
                .thenApply(others ->
                        Stream.concat(results.stream(), others.stream()).toList());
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
        CompletableFuture<T> result =
                opening.handle((unused, error) -> true).thenComposeAsync(unused -> work.get(), executor);
        opening = result;
        return result;
    }

    private CompletableFuture<Outlet> open(@Nullable PayloadSchema schema) {
        return CompletableFuture.completedFuture(schema)
                .thenComposeAsync(producers::forTopic, executor)
                .whenComplete((producer, error) -> awaitsGoodSchema = error != null && Failures.isBadSchema(error))
                .thenCompose(producer -> {
                    Outlet opened = new Outlet(producer, schema);
                    outlet = opened;
                    return closed ? drop().thenApply(unused -> opened) : CompletableFuture.completedFuture(opened);
                });
    }

    private CompletableFuture<Void> drop() {
        Outlet former = outlet;
        outlet = null;
        return former == null ? CompletableFuture.completedFuture(null) : former.close();
    }

    private CompletableFuture<Boolean> reconnects(int checksLeft) {
        Outlet current = outlet;
        if (current == null || current.isClosed() || current.isConnected() || checksLeft == 0) {
            return CompletableFuture.completedFuture(current != null && current.isConnected());
        }
        CompletableFuture<Boolean> waited = new CompletableFuture<>();
        Future<?> unused = executor.schedule(() -> waited.complete(true), RECONNECT_CHECK_MS, TimeUnit.MILLISECONDS);
        return waited.thenCompose(tick -> reconnects(checksLeft - 1));
    }
}
