package io.delaywheel.internal.runtime;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.delaywheel.Destination;
import io.delaywheel.PayloadSchema;
import io.delaywheel.internal.Text;
import io.delaywheel.spi.Deduplication;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.PublishResult;
import io.delaywheel.spi.Publisher;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds a publisher to its contract, since it may be the user's. Whatever it throws becomes a failure of one
 * destination, an interrupt flag that it sets is cleared, each future ends, and each message gets one result.
 */
final class GuardedPublisher implements Publisher {

    static final Duration ANSWER_WAIT = Duration.ofMinutes(1);

    /** After this many waits a publish is told to stop. It has one more to say what it has done. */
    private static final int WAITS_PER_PUBLISH = 5;

    private static final Logger log = LoggerFactory.getLogger(OutageLog.ENGINE_LOGGER);

    private final Publisher publisher;
    private final long waitMs;
    private volatile boolean inCall;

    GuardedPublisher(Publisher publisher, Duration answerWait) {
        this.publisher = publisher;
        this.waitMs = answerWait.toMillis();
    }

    /** Whether the loop's thread is inside the publisher now. */
    boolean isInCall() {
        return inCall;
    }

    @Override
    public boolean isConnected(Destination to) {
        return call(() -> publisher.isConnected(to));
    }

    @Override
    public CompletableFuture<Void> connect(Destination to, @Nullable PayloadSchema schema) {
        return within(waitMs, () -> publisher.connect(to, schema));
    }

    @Override
    public CompletableFuture<List<PublishResult>> publish(
            Destination to, List<Delivery> messages, BooleanSupplier owned) {
        int count = messages.size();
        CompletableFuture<Boolean> inTime =
                new CompletableFuture<Boolean>().completeOnTimeout(false, WAITS_PER_PUBLISH * waitMs, MILLISECONDS);
        return within(
                        (WAITS_PER_PUBLISH + 1) * waitMs,
                        () -> publisher.publish(to, messages, () -> inTime.getNow(true) && owned.getAsBoolean()))
                .whenComplete((results, error) -> inTime.complete(true))
                .thenApply(results -> checked(results, count));
    }

    @Override
    public Optional<Deduplication> deduplication(Destination to) {
        return call(() -> publisher.deduplication(to)).map(GuardedDeduplication::new);
    }

    private static List<PublishResult> checked(@Nullable List<PublishResult> results, int count) {
        if (results == null
                || results.size() != count
                || results.stream().anyMatch(one -> one == null || one.status() == null || one.reason() == null)) {
            throw new IllegalStateException("The publisher must give one result, with a status and a reason, for each"
                    + " of the " + count + " messages.");
        }
        return List.copyOf(results);
    }

    private <T> CompletableFuture<T> within(long limitMs, Supplier<CompletableFuture<T>> start) {
        CompletableFuture<T> answer;
        try {
            answer = call(start).copy();
        } catch (IllegalStateException e) {
            return CompletableFuture.failedFuture(e);
        }
        // The copy wraps the publisher's own errors, so a bare time-out is ours.
        return answer.orTimeout(limitMs, MILLISECONDS)
                .exceptionallyCompose(error -> CompletableFuture.failedFuture(
                        error instanceof TimeoutException
                                ? new TimeoutException("The publisher gave no answer in " + limitMs / 1000 + " s")
                                : error));
    }

    private <T> T call(Supplier<T> call) {
        boolean interrupted = Thread.currentThread().isInterrupted();
        inCall = true;
        try {
            return requireNonNull(call.get(), "The publisher returned null");
        } catch (Throwable e) {
            throw new IllegalStateException("The publisher failed", e);
        } finally {
            inCall = false;
            Worker.progress();
            if (!interrupted) {
                Thread.interrupted();
            }
        }
    }

    private final class GuardedDeduplication implements Deduplication {
        private final Deduplication deduplication;

        GuardedDeduplication(Deduplication deduplication) {
            this.deduplication = deduplication;
        }

        @Override
        public int partition(Delivery message, int shard) {
            return call(() -> deduplication.partition(message, shard));
        }

        @Override
        public boolean hasPartition(String producer, int partition) {
            return call(() -> deduplication.hasPartition(producer, partition));
        }

        @Override
        public CompletableFuture<Long> open(String producer, long epoch, BooleanSupplier owned) {
            return within(waitMs, () -> deduplication.open(producer, epoch, owned));
        }

        @Override
        public void release(String producer) {
            try {
                var unused = call(() -> {
                    deduplication.release(producer);
                    return true;
                });
            } catch (IllegalStateException e) {
                log.warn("Producer {} could not be closed: {}", producer, Text.reason(e));
            }
        }
    }
}
