package io.delaywheel.pulsar.internal.publish;

import io.delaywheel.internal.Text;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets only so many destinations connect at a time, since the application shares the client's look-ups and its
 * connections. The latest comes first, so that it does not wait for a crowd that came before it, and those that have
 * just failed come last.
 */
public final class ConnectQueue {

    static final int MOST_AT_ONCE = 32;
    static final int MOST_RETRIES_AT_ONCE = 16;

    private static final Duration LONGEST_WAIT = Duration.ofSeconds(45);

    private final Duration counted;
    private final Deque<CompletableFuture<Void>> fresh = new ArrayDeque<>();
    private final Deque<CompletableFuture<Void>> retries = new ArrayDeque<>();
    private int running;
    private volatile String lastFailure = "";

    /** @param counted after this an attempt no longer counts, so that those that hang keep no other out */
    public ConnectQueue(Duration counted) {
        this.counted = counted;
    }

    /**
     * Runs an attempt when its turn has come.
     *
     * @param retry whether the destination's last attempt failed
     */
    CompletableFuture<Void> inTurn(boolean retry, Supplier<CompletableFuture<Void>> attempt, Executor executor) {
        CompletableFuture<Void> turn = new CompletableFuture<>();
        CompletableFuture<Void> result = Deadlines.within(LONGEST_WAIT, turn, this::crowded)
                .thenComposeAsync(unused -> attempt.get().whenComplete(this::note), executor);
        CompletableFuture<Boolean> over = result.handle((unused, error) -> true);
        var unusedRelease = turn.thenCompose(
                        unused -> over.copy().completeOnTimeout(true, counted.toMillis(), TimeUnit.MILLISECONDS))
                .thenRun(() -> startNext(1));
        var unusedWithdrawal = over.thenRun(() -> turn.cancel(false));
        synchronized (this) {
            if (retry) {
                retries.addLast(turn);
            } else {
                fresh.addFirst(turn);
            }
        }
        startNext(0);
        return result;
    }

    private void startNext(int ended) {
        CompletableFuture<Void> turn = next(ended);
        while (turn != null) {
            turn = next(turn.complete(null) ? 0 : 1);
        }
    }

    private synchronized @Nullable CompletableFuture<Void> next(int ended) {
        running -= ended;
        while (!fresh.isEmpty() && fresh.getLast().isDone()) {
            fresh.removeLast();
        }
        while (!retries.isEmpty() && retries.getFirst().isDone()) {
            retries.removeFirst();
        }
        CompletableFuture<Void> turn = running < MOST_AT_ONCE ? fresh.pollFirst() : null;
        if (turn == null && running < MOST_RETRIES_AT_ONCE) {
            turn = retries.pollFirst();
        }
        if (turn != null) {
            running++;
        }
        return turn;
    }

    /** Ends the waits of all that have had no turn. */
    public void close() {
        Deque<CompletableFuture<Void>> all;
        synchronized (this) {
            all = new ArrayDeque<>(fresh);
            all.addAll(retries);
            fresh.clear();
            retries.clear();
        }
        all.forEach(turn -> turn.completeExceptionally(new IllegalStateException("The publisher was closed")));
    }

    private void note(@Nullable Void unused, @Nullable Throwable error) {
        lastFailure = error == null ? "" : " The last of them failed with " + Text.reason(error);
    }

    private String crowded() {
        return "No producer was opened in " + LONGEST_WAIT.toSeconds()
                + " s, because the broker has not yet answered for other destinations." + lastFailure;
    }
}
