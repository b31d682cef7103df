package io.delaywheel.pulsar.internal.publish;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** Senders that are closed together. None waits for another to open, and one that opens later is closed at once. */
final class SenderGroup {

    private final CompletableFuture<Void> closing = new CompletableFuture<>();
    private final List<CompletableFuture<Void>> closed = new CopyOnWriteArrayList<>();

    CompletableFuture<MessageSender> add(CompletableFuture<MessageSender> opening) {
        closed.add(closing.thenCompose(unused -> opening)
                .thenCompose(MessageSender::close)
                .exceptionally(neverOpened -> null));
        return opening;
    }

    /** Completes when those added so far are closed. */
    CompletableFuture<Void> close() {
        closing.complete(null);
        return CompletableFuture.allOf(closed.toArray(CompletableFuture<?>[]::new));
    }
}
