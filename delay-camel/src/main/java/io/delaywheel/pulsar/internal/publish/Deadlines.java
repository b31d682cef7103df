package io.delaywheel.pulsar.internal.publish;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Ends waits with a reason. */
final class Deadlines {

    private Deadlines() {}

    /** The result of some work, or a {@link TimeoutException} with the reason. The work itself goes on. */
    static <T> CompletableFuture<T> within(Duration limit, CompletableFuture<T> work, Supplier<String> reason) {
        // The copy wraps the work's own errors, so a bare time-out is ours.
        return work.copy()
                .orTimeout(limit.toMillis(), TimeUnit.MILLISECONDS)
                .exceptionallyCompose(error -> CompletableFuture.failedFuture(
                        error instanceof TimeoutException ? new TimeoutException(reason.get()) : error));
    }
}
