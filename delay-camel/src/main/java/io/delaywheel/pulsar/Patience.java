package io.delaywheel.pulsar;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.CompactedReadException.Reason;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.apache.pulsar.client.api.PulsarClientException;
import org.jspecify.annotations.Nullable;

/** The time-outs of one freshness check. Every wait for the broker goes through here, so none can hang. */
final class Patience {

    /** How soon a wait notices that its reader was closed. */
    static final int SLICE_MILLIS = 50;

    private static final List<Class<? extends PulsarClientException>> REFUSALS = List.of(
            PulsarClientException.AuthenticationException.class,
            PulsarClientException.AuthorizationException.class,
            PulsarClientException.IncompatibleSchemaException.class,
            PulsarClientException.TopicDoesNotExistException.class,
            PulsarClientException.NotFoundException.class,
            PulsarClientException.NotAllowedException.class,
            PulsarClientException.InvalidConfigurationException.class,
            PulsarClientException.InvalidTopicNameException.class);

    private final Source<?> source;
    private final BooleanSupplier closed;
    private final long timeoutNanos;
    private final long startNanos = System.nanoTime();
    private @Nullable PulsarClientException lastFailure;
    private long firstFailureNanos;
    private long lastFailureNanos;

    Patience(Source<?> source, BooleanSupplier closed) {
        this.source = source;
        this.closed = closed;
        this.timeoutNanos = source.options().timeout().toNanos();
    }

    <V> V await(CompletableFuture<V> answer) throws PulsarClientException {
        return await(answer, () -> false);
    }

    /** Waits for the broker's answer, and gives up early once the connection that it would come on is lost. */
    <V> V await(CompletableFuture<V> answer, BooleanSupplier disconnected) throws PulsarClientException {
        long since = System.nanoTime();
        while (true) {
            try {
                return answer.get(SLICE_MILLIS, MILLISECONDS);
            } catch (TimeoutException notYet) {
                if (disconnected.getAsBoolean()) {
                    throw new PulsarClientException.NotConnectedException();
                }
                checkSilence(since, "the broker did not answer");
            } catch (ExecutionException e) {
                throw asClientException(e);
            } catch (InterruptedException e) {
                throw interrupted(source, e);
            }
        }
    }

    void checkSilence(long sinceNanos, String what) {
        check();
        if (System.nanoTime() - sinceNanos > timeoutNanos) {
            throw notFresh(what + " within " + source.options().timeout().toMillis()
                    + " ms. Check that it is up and reachable, or raise the timeout option");
        }
    }

    void check() {
        if (closed.getAsBoolean()) {
            throw closed(source);
        }
        if (System.nanoTime() - startNanos > source.options().catchUpTimeout().toNanos()) {
            throw notFresh("its end was not reached within "
                    + source.options().catchUpTimeout().toMillis()
                    + " ms. Compact the topic, or raise the catchUpTimeout option");
        }
    }

    /** Pauses before another attempt, or throws if the failure is final or has gone on for too long. */
    void beforeRetry(PulsarClientException failure) {
        if (REFUSALS.stream().anyMatch(kind -> kind.isInstance(failure))
                || source.client().get().isClosed()) {
            throw new CompactedReadException(
                    Reason.REFUSED,
                    "Cannot read " + Text.quote(source.topic()) + ": " + Text.reason(failure)
                            + ". It needs an open client, the right to consume, and a schema that fits the topic's.",
                    failure);
        }
        long now = System.nanoTime();
        boolean first = lastFailure == null || now - lastFailureNanos > timeoutNanos;
        if (first) {
            firstFailureNanos = now;
        }
        lastFailure = failure;
        lastFailureNanos = now;
        checkSilence(firstFailureNanos, "the broker did not serve it");
        try {
            Thread.sleep(first ? 0 : SLICE_MILLIS);
        } catch (InterruptedException e) {
            throw interrupted(source, e);
        }
    }

    private CompactedReadException notFresh(String why) {
        String last = lastFailure == null ? "" : " Last error: " + Text.reason(lastFailure);
        return new CompactedReadException(
                Reason.NOT_FRESH,
                "Cannot check the freshness of " + Text.quote(source.topic()) + ": " + why + "." + last,
                lastFailure);
    }

    static PulsarClientException asClientException(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof PulsarClientException known) {
                return known;
            }
        }
        return new PulsarClientException(failure);
    }

    static CompactedReadException interrupted(Source<?> source, InterruptedException e) {
        Thread.currentThread().interrupt();
        return new CompactedReadException(
                Reason.INTERRUPTED, "Interrupted while reading " + Text.quote(source.topic()) + ".", e);
    }

    static IllegalStateException closed(Source<?> source) {
        return new IllegalStateException("The reader of " + Text.quote(source.topic()) + " is closed.");
    }
}
